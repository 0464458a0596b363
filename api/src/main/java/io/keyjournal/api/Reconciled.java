package io.keyjournal.api;

import java.util.List;

/**
 * The result of a reconcile.
 *
 * @param crawled the items that the servers listed
 * @param added those that the index lacked
 * @param changed those with another size, deadline or CAS than it had
 * @param uncrawlable servers that forbid crawls: only their indexed keys were checked
 */
public record Reconciled(
    long crawled,
    long added,
    long changed,
    long lost,
    List<UnreachableServer> unreachable,
    List<String> uncrawlable,
    boolean partial)
    implements JobResult {}
