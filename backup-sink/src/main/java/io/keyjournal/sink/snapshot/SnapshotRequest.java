package io.keyjournal.sink.snapshot;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.sink.store.SnapshotId;
import java.util.List;
import java.util.Optional;

/**
 * What to take a snapshot of.
 *
 * @param incremental store only the changes since the last such snapshot, if that is possible
 * @param id a name of the caller's, such as a time slot; if that snapshot exists, it is the result
 * @param rate the most items to read in a second over all servers; 0 for no limit
 */
public record SnapshotRequest(
    List<Server> servers,
    KeyFilter filter,
    boolean incremental,
    Optional<SnapshotId> id,
    long rate) {

  public SnapshotRequest {
    servers = servers.stream().distinct().toList();
    if (servers.isEmpty()) {
      throw new BadInputException("a snapshot needs at least one server");
    }
  }

  SnapshotRequest asFull() {
    return new SnapshotRequest(servers, filter, false, id, rate);
  }
}
