package io.keyjournal.sink.retention;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.keyjournal.core.RetentionPolicy;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a policy keeps of one pool's listing. Snapshots are counted for each match and each server
 * apart, so that a narrow one, or one that missed a server, pushes out nothing that it lacks.
 */
final class RetentionPlan {
  /** One server's part of a snapshot. */
  record ServerPart(Manifest snapshot, Server server) {}

  private final RetentionPolicy policy;
  private final Listing listing;
  private final Set<SnapshotId> damaged;
  private final Map<SnapshotId, Manifest> byId;
  private final Set<SnapshotId> kept = new HashSet<>();
  private final List<ServerPart> newestGood = new ArrayList<>();

  RetentionPlan(RetentionPolicy policy, Listing listing, Set<SnapshotId> damaged, Instant now) {
    this.policy = policy;
    this.listing = listing;
    this.damaged = damaged;
    byId = listing.snapshots().stream().collect(toMap(Manifest::id, snapshot -> snapshot));
    listing.snapshots().stream()
        .filter(
            s ->
                isImported(s)
                    || Duration.between(s.startedAt(), now).compareTo(policy.keepFor()) < 0)
        .forEach(this::keep);
    listing.newestFirst().stream()
        .filter(snapshot -> !isImported(snapshot))
        .collect(groupingBy(Manifest::filter))
        .values()
        .forEach(newestFirst -> keepNewest(newestFirst, now));
  }

  /** No schedule can make an imported dump again. */
  private static boolean isImported(Manifest snapshot) {
    return snapshot.parts().stream().anyMatch(part -> part.run().equals(Part.UNKNOWN_RUN));
  }

  private void keepNewest(List<Manifest> newestFirst, Instant now) {
    // Good or not, the very latest may be the parent of an increment that is being taken.
    newestFirst.stream().limit(policy.keepLast()).forEach(this::keep);
    Map<Server, Integer> counts = new HashMap<>();
    Set<Server> restorable = new HashSet<>();
    for (Manifest snapshot : newestFirst) {
      for (Part part : damaged.contains(snapshot.id()) ? List.<Part>of() : snapshot.parts()) {
        // What a restore takes by default stays, even if it is empty or partial.
        if (!part.cold() && restorable.add(part.server())) {
          keep(snapshot);
          listing.beforeRestarts(snapshot, part.server(), now).forEach(this::keep);
        }
        if (isGood(part)) {
          count(new ServerPart(snapshot, part.server()), counts);
        }
      }
    }
  }

  private static boolean isGood(Part part) {
    return !part.cold() && !part.partial() && part.held() > 0;
  }

  private void count(ServerPart good, Map<Server, Integer> counts) {
    int rank = counts.merge(good.server, 1, Integer::sum);
    if (rank == 1) {
      newestGood.add(good);
    }
    if (rank <= policy.keepLast()) {
      keep(good.snapshot);
    }
  }

  private void keep(Manifest snapshot) {
    withParents(snapshot).forEach(link -> kept.add(link.id()));
  }

  /** Each server's newest good part, which must be intact before an older one may go. */
  List<ServerPart> newestGood() {
    return newestGood;
  }

  /** Increments come before what they build on, so that stopping halfway breaks no chain. */
  List<SnapshotId> removals() {
    Map<SnapshotId, Long> depths =
        listing.snapshots().stream()
            .filter(snapshot -> !kept.contains(snapshot.id()))
            .collect(toMap(Manifest::id, snapshot -> withParents(snapshot).count()));
    return depths.entrySet().stream()
        .sorted(
            Map.Entry.<SnapshotId, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry::getKey))
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * As far as the parents exist. The limit ends a cycle, which only a forged manifest could make.
   */
  private Stream<Manifest> withParents(Manifest snapshot) {
    return Stream.iterate(
            Optional.of(snapshot),
            Optional::isPresent,
            link -> link.flatMap(Manifest::parent).map(byId::get))
        .limit(byId.size())
        .map(Optional::orElseThrow);
  }
}
