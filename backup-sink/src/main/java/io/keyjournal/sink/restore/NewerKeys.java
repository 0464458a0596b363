package io.keyjournal.sink.restore;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;
import java.util.ArrayList;
import java.util.List;

/**
 * The keys that one server's snapshots from after a restart or a purge hold. For those they have
 * the last word, and a snapshot from before that only adds the others.
 */
final class NewerKeys implements AutoCloseable {
  private static final int DIGEST = 0;
  private static final int DEADLINE = 1;

  private final KeyTable table = new KeyTable(2);
  private final List<Chain> added = new ArrayList<>();

  /** Takes the snapshots from new to old, each only once. */
  void add(Chain chain, SnapshotStore store) {
    if (added.stream().anyMatch(chain::isSamePartAs)) {
      return;
    }
    added.add(chain);
    chain.read(
        store,
        entry -> {
          long row = table.findOrAdd(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
          table.set(row, DIGEST, ValueDigest.of(entry));
          table.set(row, DEADLINE, entry.expiresAt());
        });
  }

  boolean contains(Key key) {
    return table.find(key) != KeyTable.NONE;
  }

  /** When the newest of the snapshots began, in Unix milliseconds. */
  long takenAt() {
    return added.get(0).snapshot().startedAt().toEpochMilli();
  }

  /**
   * Whether the older snapshot had been restored before these were taken, for when no journal can
   * say so. An app may write the same bytes again, but only a restore keeps their deadlines too.
   * Where nothing expires, most of the items being back must do for proof.
   */
  boolean showRestoreOf(Chain older, SnapshotStore store) {
    if (added.stream().allMatch(chain -> chain.part().cold())) {
      return false;
    }
    var items =
        new Object() {
          long all;
          long same;
          long expiring;
          long expiringWithSameDeadline;
        };
    older.read(
        store,
        entry -> {
          items.all++;
          long row = rowOfSameValue(entry);
          if (row != KeyTable.NONE) {
            items.same++;
            if (!entry.deadline().isNever()) {
              items.expiring++;
              Deadline later = new Deadline(table.get(row, DEADLINE));
              items.expiringWithSameDeadline += later.isCloseTo(entry.deadline()) ? 1 : 0;
            }
          }
        });
    return items.expiring > 0
        ? items.expiringWithSameDeadline * 2 > items.expiring
        : items.same * 2 > items.all;
  }

  private long rowOfSameValue(SnapshotEntry entry) {
    long row = table.find(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
    return row != KeyTable.NONE && table.get(row, DIGEST) == ValueDigest.of(entry)
        ? row
        : KeyTable.NONE;
  }

  @Override
  public void close() {
    table.close();
  }
}
