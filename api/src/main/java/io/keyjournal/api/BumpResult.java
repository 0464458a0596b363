package io.keyjournal.api;

import io.keyjournal.core.Unreachable;
import java.util.List;

/**
 * A namespace whose items are invalid on every server that answered.
 *
 * @param deleted how many servers held its version; with none, it had no items to invalidate
 */
public record BumpResult(
    String namespace, int deleted, List<Unreachable> unreachable, boolean partial) {}
