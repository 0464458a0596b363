package io.keyjournal.index.purge;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import java.util.List;

/**
 * What a purge did.
 *
 * @param deleted the items that servers held and let go
 * @param rejected matches whose keys no protocol of their server can name
 * @param unreachable servers that may still hold matches, for {@link Purge#finish}
 * @param uncrawlable servers that do not list their keys: only their indexed ones were deleted
 */
public record PurgeResult(
    long deleted, long rejected, List<Unreachable> unreachable, List<Server> uncrawlable) {}
