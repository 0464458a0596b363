package io.keyjournal.server.api;

import java.util.List;

/** The result of a reconcile. */
public record Reconciled(List<UnreachableServer> unreachable, boolean partial)
    implements JobResult {}
