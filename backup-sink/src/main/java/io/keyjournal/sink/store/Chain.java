package io.keyjournal.sink.store;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.table.KeyTable;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One server's items as of a snapshot: its part there, laid over its parts in the parents. */
public final class Chain {
  private record Link(Manifest snapshot, Part part) {}

  private static final int DEADLINE = 0;

  /** In place of a new deadline: a newer link has the last word on the key. */
  private static final long SETTLED = Long.MIN_VALUE;

  /** Newest first. */
  private final List<Link> links;

  private Chain(List<Link> links) {
    this.links = links;
  }

  /** Throws {@link DamagedSnapshotException} if a parent is missing. */
  public static Chain of(Listing listing, Manifest snapshot, Server server) {
    return new Chain(listing.chain(snapshot).stream().map(link -> link(link, server)).toList());
  }

  private static Link link(Manifest snapshot, Server server) {
    return new Link(
        snapshot,
        snapshot
            .part(server)
            .orElseThrow(() -> new DamagedSnapshotException(snapshot.id(), "it lacks " + server)));
  }

  /** For each server of one pool's listing, the latest snapshot in which it is not cold. */
  public static Map<Server, Manifest> lastGood(Listing listing) {
    Map<Server, Manifest> chosen = new LinkedHashMap<>();
    for (Manifest snapshot : listing.newestFirst()) {
      snapshot.parts().stream()
          .filter(part -> !part.cold())
          .forEach(part -> chosen.putIfAbsent(part.server(), snapshot));
    }
    return chosen;
  }

  /** The newest snapshot of the chain. */
  public Manifest snapshot() {
    return links.get(0).snapshot;
  }

  /** The server's part in the newest snapshot. */
  public Part part() {
    return links.get(0).part;
  }

  /** Since when every one of its deadlines has been read from the server. */
  public Instant checkedSince() {
    return links.stream()
        .map(Link::snapshot)
        .filter(snapshot -> !snapshot.fromJournal())
        .map(Manifest::startedAt)
        .findFirst()
        .orElse(Instant.EPOCH);
  }

  public Server server() {
    return part().server();
  }

  public boolean isSamePartAs(Chain other) {
    return server().equals(other.server()) && snapshot().id().equals(other.snapshot().id());
  }

  public long bytes() {
    return links.stream().mapToLong(link -> link.part.bytes()).sum();
  }

  /** Checks every byte, advancing by {@link #bytes} in all. */
  public void verify(SnapshotStore store, Progress progress) {
    links.forEach(link -> store.verify(link.snapshot, link.part, progress));
  }

  /** Delivers the items, expired ones too. Whoever acts on them calls {@link #verify} first. */
  public void read(SnapshotStore store, Consumer<SnapshotEntry> handler) {
    merge((link, entries) -> store.read(link.snapshot, link.part, entries), handler);
  }

  /** As {@link #read}, but values and flags may be left out. */
  public void readKeys(SnapshotStore store, Consumer<SnapshotEntry> handler) {
    merge((link, entries) -> store.readKeys(link.snapshot, link.part, entries), handler);
  }

  /** Delivers the item of one key, if there is one. */
  public void find(SnapshotStore store, Key key, Consumer<SnapshotEntry> handler) {
    merge((link, entries) -> store.readKey(link.snapshot, link.part, key, entries), handler);
  }

  /** Goes from new to old, so that only the keys of the increments need remembering. */
  private void merge(
      BiConsumer<Link, Consumer<SnapshotEntry>> reader, Consumer<SnapshotEntry> handler) {
    if (links.size() == 1) {
      reader.accept(links.get(0), handler);
      return;
    }
    try (KeyTable newer = new KeyTable(1)) {
      for (Link link : links) {
        boolean base = link.snapshot.parent().isEmpty();
        reader.accept(
            link,
            entry -> {
              if (layUnder(newer, entry, !base)) {
                handler.accept(entry);
              }
            });
      }
    }
  }

  /** Whether the entry is an item that still counts; if so, it has been given its last deadline. */
  private static boolean layUnder(KeyTable newer, SnapshotEntry entry, boolean remember) {
    long row = newer.find(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
    if (row != KeyTable.NONE) {
      if (newer.get(row, DEADLINE) == SETTLED) {
        return false;
      }
      entry.expiresAt(newer.get(row, DEADLINE));
    }
    if (remember) {
      newer.set(
          newer.findOrAdd(entry.keyBuffer(), entry.keyOffset(), entry.keyLength()),
          DEADLINE,
          entry.kind() == SnapshotEntry.Kind.DEADLINE ? entry.expiresAt() : SETTLED);
    }
    return entry.kind() == SnapshotEntry.Kind.ITEM;
  }
}
