package io.keyjournal.index.reconcile;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import java.util.List;

/**
 * What a reconcile found. Each key that it added, changed or lost is one event in the journal.
 *
 * @param crawled the items that the servers listed
 * @param added those that the index lacked
 * @param changed those with another size, deadline or CAS than it had
 * @param uncrawlable servers that do not list their keys: only their indexed ones were checked
 */
public record ReconcileResult(
    long crawled,
    long added,
    long changed,
    long lost,
    List<Unreachable> unreachable,
    List<Server> uncrawlable) {

  public boolean partial() {
    return !unreachable.isEmpty() || !uncrawlable.isEmpty();
  }
}
