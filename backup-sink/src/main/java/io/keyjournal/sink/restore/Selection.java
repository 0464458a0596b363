package io.keyjournal.sink.restore;

import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.Printable;
import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.KeyJournalException;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.site.Survey;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Unreachable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The snapshot to use for each server.
 *
 * @param absent the servers that were down for every snapshot that could be used
 */
public record Selection(List<Chain> chains, List<Unreachable> absent, List<String> notes) {
  /** With a time, only snapshots that were finished by then are taken by default. */
  public static Selection of(
      Listing listing, RestoreRequest request, Site site, Optional<Instant> before) {
    List<String> notes = new ArrayList<>();
    Listing usable =
        request
            .snapshot()
            .map(id -> new Listing(List.of(listing.get(id)), List.of()))
            .orElseGet(() -> candidates(listing, request.filter(), before, notes));
    Map<Server, Manifest> chosen = Chain.lastGood(usable);
    Map<Server, Unreachable> absent = new LinkedHashMap<>();
    for (Manifest snapshot : usable.newestFirst()) {
      // A cold part serves where there is no other.
      snapshot.parts().forEach(part -> chosen.putIfAbsent(part.server(), snapshot));
      snapshot
          .unreachable()
          .forEach(down -> absent.putIfAbsent(down.server(), absentFrom(snapshot, down)));
    }
    absent.keySet().removeAll(chosen.keySet());
    if (!request.servers().isEmpty()) {
      List<Server> known =
          Stream.concat(chosen.keySet().stream(), absent.keySet().stream()).toList();
      List<Server> wanted =
          request.servers().stream().map(server -> among(known, server, site)).toList();
      chosen.keySet().retainAll(wanted);
      absent.keySet().retainAll(wanted);
    }
    if (chosen.isEmpty()) {
      throw Survey.noneLeft(List.copyOf(absent.values()));
    }
    chosen.forEach((server, snapshot) -> explain(usable, server, snapshot, notes));
    return new Selection(
        chosen.entrySet().stream().map(c -> Chain.of(listing, c.getValue(), c.getKey())).toList(),
        List.copyOf(absent.values()),
        notes.stream().distinct().toList());
  }

  /** The one of a snapshot's servers that a spelling means. */
  static Server among(List<Server> known, Server spelled, Site site) {
    return site.directory(known)
        .find(spelled.name())
        .orElseThrow(
            () ->
                new BadInputException(
                    "there is no snapshot of " + spelled + " to restore, only of " + known));
  }

  private static Listing candidates(
      Listing listing, KeyFilter wanted, Optional<Instant> before, List<String> notes) {
    for (Listing.Damaged damaged : listing.damaged()) {
      // Ids begin with their time, so this one may be the latest.
      if (listing.snapshots().stream().allMatch(good -> good.id().compareTo(damaged.id()) < 0)) {
        throw new KeyJournalException(
            damaged.asFailure().getMessage() + "; name an earlier one with --snapshot");
      }
      notes.add(damaged.asFailure().getMessage());
    }
    List<Manifest> snapshots =
        listing.snapshots().stream()
            .filter(snapshot -> before.isEmpty() || !snapshot.finishedAt().isAfter(before.get()))
            .filter(snapshot -> mayOverlap(snapshot.filter(), wanted))
            .toList();
    if (snapshots.isEmpty()) {
      throw new KeyJournalException(
          "no snapshot holds such keys"
              + before.map(time -> " from before the purge began at " + time).orElse(""));
    }
    return new Listing(snapshots, List.of());
  }

  private static boolean mayOverlap(KeyFilter held, KeyFilter wanted) {
    return held.match().stream()
        .anyMatch(
            one ->
                wanted.match().stream()
                    .anyMatch(other -> mayOverlap(one.prefix(), other.prefix())));
  }

  private static boolean mayOverlap(byte[] prefix, byte[] other) {
    int shared = Math.min(prefix.length, other.length);
    return Arrays.equals(prefix, 0, shared, other, 0, shared);
  }

  private static Unreachable absentFrom(Manifest snapshot, Unreachable down) {
    return new Unreachable(
        down.server(),
        "snapshot " + snapshot.id() + " has nothing of " + down.server() + ": " + down.reason());
  }

  private static void explain(Listing usable, Server server, Manifest chosen, List<String> notes) {
    if (usable.newestFirst().stream()
        .takeWhile(newer -> !newer.id().equals(chosen.id()))
        .anyMatch(newer -> newer.part(server).isPresent())) {
      notes.add(
          "passed over newer snapshots of " + server + ", which are cold: it had just restarted");
    }
    KeyFilter filter = chosen.filter();
    if (!filter.equals(KeyFilter.ALL)) {
      String except = filter.exclude().isEmpty() ? "" : " but not " + filter.exclude();
      notes.add(
          Printable.of(
              "snapshot "
                  + chosen.id()
                  + " holds only keys that match "
                  + filter.match()
                  + except));
    }
  }
}
