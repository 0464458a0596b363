package io.keyjournal.sink.restore;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;
import java.util.List;

/**
 * The keys for which servers that now share a target held different values. A failover leaves such
 * copies, and nothing tells which is the stale one, so none is restored. Thread-safe.
 */
final class ConflictingKeys implements AutoCloseable {
  private static final int DIGEST = 0;

  private final KeyTable keys = new KeyTable(0);
  private boolean any;

  /** Looks among servers that share their targets. Call it before the table is shared. */
  void find(List<Chain> sharing, SnapshotStore store, long now, Progress progress) {
    ProgressCounter steps = new ProgressCounter(progress);
    try (KeyTable seen = new KeyTable(1)) {
      for (Chain chain : sharing) {
        chain.read(
            store,
            entry -> {
              steps.step();
              if (entry.expiresAt() > now) {
                note(entry, seen);
              }
            });
      }
    }
  }

  private void note(SnapshotEntry entry, KeyTable seen) {
    long known = seen.size();
    long row = seen.findOrAdd(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
    if (seen.size() > known) {
      seen.set(row, DIGEST, ValueDigest.of(entry));
    } else if (seen.get(row, DIGEST) != ValueDigest.of(entry)) {
      keys.findOrAdd(entry.copyKey());
      any = true;
    }
  }

  boolean contains(Key key) {
    if (!any) {
      return false;
    }
    synchronized (keys) {
      return keys.find(key) != KeyTable.NONE;
    }
  }

  @Override
  public void close() {
    keys.close();
  }
}
