package io.keyjournal.sink.store;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.Unreachable;
import io.keyjournal.journal.Fence;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a snapshot holds. {@link ManifestJson} gives its stored form.
 *
 * @param fence where the journal stood when the snapshot began; empty if taken without Kafka
 * @param parent the snapshot that an increment builds on; empty for a full one
 * @param fromJournal an increment that read only the keys that the journal named
 * @param unreachable the servers that were asked for and have no part
 */
public record Manifest(
    SnapshotId id,
    Pool pool,
    Instant startedAt,
    Instant finishedAt,
    KeyFilter filter,
    Optional<Fence> fence,
    Optional<SnapshotId> parent,
    boolean fromJournal,
    List<Part> parts,
    List<Unreachable> unreachable) {

  public Manifest {
    parts = List.copyOf(parts);
    unreachable = List.copyOf(unreachable);
  }

  public Optional<Part> part(Server server) {
    return parts.stream().filter(part -> part.server().equals(server)).findFirst();
  }

  /** The items stored in this snapshot itself, not in its parents. */
  public long items() {
    return parts.stream().mapToLong(part -> part.contents().items()).sum();
  }

  public long bytes() {
    return parts.stream().mapToLong(Part::bytes).sum();
  }

  public boolean partial() {
    return !unreachable.isEmpty() || parts.stream().anyMatch(Part::partial);
  }

  /** Whether any server's part is cold. */
  public boolean cold() {
    return parts.stream().anyMatch(Part::cold);
  }
}
