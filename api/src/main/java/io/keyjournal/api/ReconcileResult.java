package io.keyjournal.api;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import java.util.List;

/**
 * What a reconcile found. Each key that it added, changed or lost is one event in the journal.
 *
 * @param crawled the items that the servers listed
 * @param added those that the index lacked
 * @param changed those with another size, deadline or CAS than it had
 * @param uncrawlable servers that forbid crawls: only their indexed keys were checked
 */
public record ReconcileResult(
    long crawled,
    long added,
    long changed,
    long lost,
    List<Unreachable> unreachable,
    List<Server> uncrawlable,
    boolean partial)
    implements JobResult {

  public ReconcileResult(
      long crawled,
      long added,
      long changed,
      long lost,
      List<Unreachable> unreachable,
      List<Server> uncrawlable) {
    this(
        crawled,
        added,
        changed,
        lost,
        unreachable,
        uncrawlable,
        !unreachable.isEmpty() || !uncrawlable.isEmpty());
  }
}
