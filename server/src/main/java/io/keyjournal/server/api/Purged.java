package io.keyjournal.server.api;

import java.util.List;

/** The result of a purge. */
public record Purged(long deleted, List<UnreachableServer> unreachable, boolean partial)
    implements JobResult {}
