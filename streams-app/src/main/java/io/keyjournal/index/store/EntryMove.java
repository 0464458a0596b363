package io.keyjournal.index.store;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.placement.PlacementChange;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a rebalance makes of the entries of a key that it moves. Doing it twice changes nothing
 * more.
 */
final class EntryMove implements Consumer<List<IndexEntry>> {
  private final Marker.Rebalanced marker;
  private final PlacementChange change;
  private final Map<Server, String> names;
  private final long time;

  EntryMove(Marker.Rebalanced marker, PlacementChange change, EntryPolicy policy) {
    this.marker = marker;
    this.change = change;
    names =
        change.servers().stream()
            .collect(Collectors.toMap(server -> server, server -> policy.nameOf(server.name())));
    time = Math.min(marker.time(), policy.now());
  }

  @Override
  public void accept(List<IndexEntry> entries) {
    if (entries.isEmpty()) {
      return;
    }
    Key key = entries.get(0).key();
    Server oldHome = change.oldHome(key);
    if (marker.leftBehind().contains(oldHome.name())) {
      return;
    }
    IndexEntry left = take(entries, nameOf(oldHome));
    if (marker.cleared()) {
      if (left != null) {
        // It overrules a crawl that saw the copy just before it was removed.
        entries.add(EntryTransitions.erased(left, time));
      }
    } else {
      String newHome = nameOf(change.newHome(key));
      IndexEntry found = take(entries, newHome);
      if (left != null && (found == null || !isLaterCommand(found, left))) {
        entries.add(movedTo(newHome, left));
      } else if (found != null) {
        // What only a crawl saw there may have been a stale copy, which the rebalance removed.
        entries.add(found.journaled() ? found : EntryTransitions.outdated(found));
      }
    }
    entries.sort(IndexEntry.ORDER);
  }

  private String nameOf(Server server) {
    return Objects.requireNonNull(names.get(server));
  }

  private static @Nullable IndexEntry take(List<IndexEntry> entries, String server) {
    for (int at = 0; at < entries.size(); at++) {
      if (entries.get(at).server().equals(server)) {
        return entries.remove(at);
      }
    }
    return null;
  }

  /** An app that already has the new list wrote or deleted the key at its new home. */
  private static boolean isLaterCommand(IndexEntry found, IndexEntry left) {
    if (found.deadline().equals(Deadline.PAST)) {
      return found.asOf() > left.writtenAt() && !left.certain();
    }
    return left.deadline().equals(Deadline.PAST)
        ? found.journaled() && found.certain()
        : found.writtenAt() > left.writtenAt();
  }

  /** The CAS was that of the old home. */
  private IndexEntry movedTo(String server, IndexEntry entry) {
    return new IndexEntry(
        entry.key(),
        server,
        entry.state(),
        entry.cause(),
        entry.deadline(),
        entry.size(),
        entry.state() == State.LIVE ? time : entry.asOf(),
        entry.writtenAt(),
        entry.source(),
        entry.writes(),
        0,
        entry.certain());
  }
}
