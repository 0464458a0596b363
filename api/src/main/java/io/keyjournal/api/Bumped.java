package io.keyjournal.api;

import java.util.List;

/**
 * A namespace whose items are invalid on every server that answered.
 *
 * @param deleted how many servers held its version; with none, it had no items to invalidate
 */
public record Bumped(
    String namespace, int deleted, List<UnreachableServer> unreachable, boolean partial) {}
