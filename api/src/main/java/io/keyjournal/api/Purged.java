package io.keyjournal.api;

import java.util.List;

/**
 * The result of a purge.
 *
 * @param rejected matches whose keys no protocol of their server can name
 * @param unreachable servers that may still hold matches; the job goes on when they answer
 * @param uncrawlable servers that forbid crawls: only their indexed keys were deleted
 */
public record Purged(
    long deleted,
    long rejected,
    List<UnreachableServer> unreachable,
    List<String> uncrawlable,
    boolean partial)
    implements JobResult {}
