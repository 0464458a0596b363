package io.keyjournal.sink.store;

import io.keyjournal.api.SnapshotList.Damaged;
import io.keyjournal.core.FilterCoverage;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.KeyJournalException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The snapshots of a store, oldest first.
 *
 * @param damaged those whose manifests cannot be read, and whose pools are therefore unknown
 */
public record Listing(List<Manifest> snapshots, List<Damaged> damaged) {
  /** How long after a snapshot first shows a restart the one before it is still used. */
  public static final Duration RESTART_MEMORY = Duration.ofDays(1);

  public Listing {
    snapshots =
        snapshots.stream()
            .sorted(Comparator.comparing(Manifest::startedAt).thenComparing(Manifest::id))
            .toList();
    damaged = damaged.stream().sorted(Comparator.comparing(Damaged::id)).toList();
  }

  /** Reads manifests as a store keeps them. */
  public static Listing read(Map<SnapshotId, byte[]> manifests) {
    List<Manifest> snapshots = new ArrayList<>();
    List<Damaged> damaged = new ArrayList<>();
    manifests.forEach(
        (id, bytes) -> {
          try {
            snapshots.add(ManifestJson.read(id, bytes));
          } catch (DamagedSnapshotException e) {
            damaged.add(new Damaged(id, e.reason()));
          }
        });
    return new Listing(snapshots, damaged);
  }

  /** A pool's snapshots, for an operation that fails if there are none. */
  public static Listing require(SnapshotStore store, Pool pool) {
    Listing listing = store.list().of(pool);
    if (listing.snapshots.isEmpty() && listing.damaged.isEmpty()) {
      throw new KeyJournalException(
          "there is no snapshot of the pool '" + pool + "' in " + store.location());
    }
    return listing;
  }

  public Listing of(Pool pool) {
    return new Listing(snapshots.stream().filter(s -> s.pool().equals(pool)).toList(), damaged);
  }

  public List<Manifest> newestFirst() {
    List<Manifest> reversed = new ArrayList<>(snapshots);
    Collections.reverse(reversed);
    return reversed;
  }

  /** Throws if the snapshot exists and its manifest is damaged. */
  public Optional<Manifest> find(SnapshotId id) {
    for (Damaged one : damaged) {
      if (one.id().equals(id)) {
        throw new DamagedSnapshotException(one.id(), one.reason());
      }
    }
    return snapshots.stream().filter(snapshot -> snapshot.id().equals(id)).findFirst();
  }

  public Manifest get(SnapshotId id) {
    return find(id)
        .orElseThrow(() -> new KeyJournalException("there is no snapshot " + id + " of this pool"));
  }

  /**
   * For each of a server's restarts before a snapshot, the last snapshot of the same keys from
   * before that restart; newest first. A restart counts for a day after a snapshot first showed it.
   */
  public List<Manifest> beforeRestarts(Manifest later, Server server, Instant now) {
    List<Manifest> found = new ArrayList<>();
    Run run = later.part(server).orElseThrow().run();
    Instant firstSeen = later.startedAt();
    for (Manifest earlier : newestFirst()) {
      Optional<Run> its =
          earlier.part(server).map(Part::run).filter(known -> !known.equals(Part.UNKNOWN_RUN));
      if (its.isEmpty()
          || !earlier.startedAt().isBefore(later.startedAt())
          || !FilterCoverage.covers(earlier.filter(), later.filter())) {
        continue;
      }
      if (!its.get().equals(run)) {
        if (firstSeen.plus(RESTART_MEMORY).isBefore(now)) {
          break;
        }
        found.add(earlier);
        run = its.get();
      }
      firstSeen = earlier.startedAt();
    }
    return found;
  }

  /** A snapshot and all that it builds on, newest first: the last is a full one. */
  public List<Manifest> chain(Manifest snapshot) {
    Map<SnapshotId, Manifest> unused = new HashMap<>();
    snapshots.forEach(one -> unused.put(one.id(), one));
    List<Manifest> chain = new ArrayList<>(List.of(snapshot));
    for (Optional<SnapshotId> next = snapshot.parent(); next.isPresent(); ) {
      Manifest parent = unused.remove(next.get());
      if (parent == null) {
        throw new DamagedSnapshotException(
            snapshot.id(), "it builds on " + next.get() + ", which is missing or damaged");
      }
      chain.add(parent);
      next = parent.parent();
    }
    return chain;
  }
}
