package io.keyjournal.api;

import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.Unreachable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of a snapshot.
 *
 * @param vanished keys that were listed, and gone by the time they were read
 * @param parent the snapshot that an increment builds on; null for a full one
 * @param notes what the operator should know, a sentence each
 */
public record SnapshotResult(
    SnapshotId id,
    long items,
    long vanished,
    long bytes,
    boolean incremental,
    @Nullable SnapshotId parent,
    List<Unreachable> unreachable,
    List<String> notes,
    boolean partial)
    implements JobResult {

  public SnapshotResult withNote(String note) {
    List<String> more = Stream.concat(notes.stream(), Stream.of(note)).toList();
    return new SnapshotResult(
        id, items, vanished, bytes, incremental, parent, unreachable, more, partial);
  }
}
