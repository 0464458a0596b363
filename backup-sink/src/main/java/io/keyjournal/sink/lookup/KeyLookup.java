package io.keyjournal.sink.lookup;

import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.Progress;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Entry;
import io.keyjournal.sink.store.Selection;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.Item;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Finds a key as it was when a snapshot was taken. It may have expired or been deleted since. */
public final class KeyLookup {
  /** The key on one server; a failover can leave it on several. */
  public record Found(SnapshotId snapshot, Instant takenAt, Server server, Item item) {}

  /** Partial if a snapshot that was searched lacks a server, or some of a server's keys. */
  public record Result(List<Found> found, boolean partial) {}

  private KeyLookup() {}

  public static Result run(SnapshotStore store, Selection selection, Key key, Progress progress) {
    List<Chain> chains = selection.chains(store);
    progress.phase("searching", chains.stream().mapToLong(Chain::bytes).sum());
    List<Found> found = new ArrayList<>();
    for (Chain chain : chains) {
      chain.verify(store, progress);
      chain.find(store, key, entry -> found.add(found(chain, entry)));
    }
    return new Result(List.copyOf(found), selection.isPartial(chains));
  }

  private static Found found(Chain chain, Entry entry) {
    return new Found(
        chain.snapshot().id(),
        chain.snapshot().startedAt(),
        chain.server(),
        Item.of(entry.copyKey(), entry.flags(), entry.deadline(), entry.copyValue()));
  }
}
