package io.keyjournal.api;

import java.util.List;

/**
 * Compares the index with the servers.
 *
 * @param server which; all if empty
 */
public record ReconcileRequest(List<String> server) implements JobRequest {
  public static final ReconcileRequest ALL = new ReconcileRequest(List.of());

  public ReconcileRequest {
    server = Fields.list("server", server);
  }

  @Override
  public JobType type() {
    return JobType.RECONCILE;
  }
}
