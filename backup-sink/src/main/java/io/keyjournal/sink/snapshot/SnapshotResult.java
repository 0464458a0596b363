package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Unreachable;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotId;
import java.util.List;

/**
 * A committed snapshot.
 *
 * @param vanished keys that were listed, and gone by the time they were read
 * @param notes what the operator should know, a sentence each: why an increment is full, why the
 *     snapshot is partial or cold, that it existed already
 */
public record SnapshotResult(Manifest snapshot, long vanished, List<String> notes) {
  public SnapshotId id() {
    return snapshot.id();
  }

  public long items() {
    return snapshot.items();
  }

  public long bytes() {
    return snapshot.bytes();
  }

  public boolean incremental() {
    return snapshot.parent().isPresent();
  }

  public boolean partial() {
    return snapshot.partial();
  }

  public List<Unreachable> unreachable() {
    return snapshot.unreachable();
  }
}
