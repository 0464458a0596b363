package io.keyjournal.sink.lookup;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.sink.restore.SnapshotSelection;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.Item;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds a key as it was when a snapshot was taken. It may have expired or been deleted since. */
public final class KeyLookup {
  /** The key on one server; a failover can leave it on several. */
  public record Found(SnapshotId snapshot, Instant takenAt, Server server, Item item) {}

  /** Partial if a snapshot that was searched lacks a server, or some of a server's keys. */
  public record Result(List<Found> found, boolean partial) {}

  private KeyLookup() {}

  public static Result run(
      SnapshotStore store, SnapshotSelection selection, Key key, Progress progress) {
    SnapshotSelection.Chosen chosen = selection.choose(store, key);
    progress.phase("searching bytes", chosen.bytes());
    Map<Server, Found> found = new TreeMap<>();
    for (Chain chain : chosen.chains()) {
      chain.verify(store, progress);
      chain.find(store, key, entry -> found.putIfAbsent(chain.server(), found(chain, entry)));
    }
    return new Result(List.copyOf(found.values()), chosen.partial());
  }

  private static Found found(Chain chain, SnapshotEntry entry) {
    return new Found(
        chain.snapshot().id(),
        chain.snapshot().startedAt(),
        chain.server(),
        Item.of(entry.copyKey(), entry.flags(), entry.deadline(), entry.copyValue()));
  }
}
