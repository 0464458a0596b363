package io.keyjournal.sink.restore;

import io.keyjournal.core.FilterCoverage;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The snapshots that a restore could use, newest first, and which of them is best for a server. */
record SnapshotCandidates(List<Manifest> snapshots, KeyFilter wanted) {
  /** Long enough that one snapshot of part of a pool does not retire the rest. */
  private static final Duration RETIRED_AFTER = Duration.ofDays(1);

  /** Every server that a snapshot was asked to take. */
  List<Server> servers() {
    return snapshots.stream().flatMap(SnapshotCandidates::serversOf).distinct().toList();
  }

  private static Stream<Server> serversOf(Manifest snapshot) {
    return Stream.concat(
        snapshot.parts().stream().map(Part::server),
        snapshot.unreachable().stream().map(Unreachable::server));
  }

  /** The latest that is not cold and has all the wanted keys; failing that, the nearest to it. */
  Optional<Manifest> best(Server server) {
    List<Manifest> good = of(server).filter(snapshot -> !part(snapshot, server).cold()).toList();
    return good.stream()
        .filter(snapshot -> FilterCoverage.covers(snapshot.filter(), wanted))
        .findFirst()
        .or(() -> good.stream().findFirst())
        .or(() -> of(server).findFirst());
  }

  /** Of the cold snapshots after the best, the last of each run whose items are lost. */
  List<Manifest> lostCold(Server server, Manifest best, Predicate<Part> isLost) {
    Set<Run> runs = new HashSet<>();
    return of(server)
        .takeWhile(snapshot -> !snapshot.equals(best))
        .filter(snapshot -> part(snapshot, server).cold())
        .filter(snapshot -> FilterCoverage.covers(snapshot.filter(), wanted))
        .filter(snapshot -> runs.add(part(snapshot, server).run()))
        .filter(snapshot -> part(snapshot, server).held() > 0)
        .filter(snapshot -> isLost.test(part(snapshot, server)))
        .toList();
  }

  /** For a server that no snapshot has a part of. */
  Unreachable absence(Server server) {
    Manifest latest = lastAsking(server);
    String reason =
        latest.unreachable().stream()
            .filter(down -> down.server().equals(server))
            .findFirst()
            .orElseThrow()
            .reason();
    return new Unreachable(
        server, "snapshot " + latest.id() + " has nothing of " + server + ": " + reason);
  }

  /** Whether the servers that it was taken with have long been taken without it. */
  boolean isRetired(Server server) {
    Manifest last = lastAsking(server);
    Set<Server> companions = serversOf(last).collect(Collectors.toSet());
    Instant longAfter = last.startedAt().plus(RETIRED_AFTER);
    return snapshots.stream()
        .filter(later -> later.startedAt().isAfter(longAfter))
        .flatMap(SnapshotCandidates::serversOf)
        .anyMatch(companions::contains);
  }

  private Manifest lastAsking(Server server) {
    return snapshots.stream()
        .filter(snapshot -> serversOf(snapshot).anyMatch(server::equals))
        .findFirst()
        .orElseThrow();
  }

  private Stream<Manifest> of(Server server) {
    return snapshots.stream().filter(snapshot -> snapshot.part(server).isPresent());
  }

  private static Part part(Manifest snapshot, Server server) {
    return snapshot.part(server).orElseThrow();
  }

  /** Says where the choice for a server may not be what the operator expects. */
  void explain(Server server, Manifest chosen, Consumer<String> notes) {
    for (Manifest newer : of(server).takeWhile(snapshot -> !snapshot.equals(chosen)).toList()) {
      String why =
          part(newer, server).cold()
              ? "are cold: it had just restarted"
              : "hold only keys that " + describe(newer.filter());
      notes.accept("passed over newer snapshots of " + server + ", which " + why);
    }
    if (!FilterCoverage.covers(chosen.filter(), wanted)) {
      notes.accept(
          "snapshot " + chosen.id() + " holds only keys that " + describe(chosen.filter()));
    }
    Part now = part(chosen, server);
    of(server)
        .filter(earlier -> earlier.filter().equals(chosen.filter()))
        .filter(
            earlier ->
                part(earlier, server).run().equals(now.run())
                    && part(earlier, server).flushes() < now.flushes())
        .findFirst()
        .filter(earlier -> now.held() * 2 < part(earlier, server).held())
        .ifPresent(
            earlier ->
                notes.accept(
                    "%s was flushed before snapshot %s was taken; --snapshot %s has what it held before"
                        .formatted(server, chosen.id(), earlier.id())));
  }

  private static String describe(KeyFilter filter) {
    String except = filter.exclude().isEmpty() ? "" : " but not " + filter.exclude();
    return Printable.of("match " + filter.match() + except);
  }
}
