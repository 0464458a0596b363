package io.keyjournal.index.store;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Removes one partition's entries whose time is over. A background thread finds them, and hands
 * them to the partition's stream thread, which alone may write.
 */
public final class EntrySweeper {
  private static final int BATCH = 16_384;
  private static final long MIN_PAUSE_MILLIS = 30_000;
  private static final long ROWS_PER_MILLISECOND_OF_PAUSE = 10;

  /** What a pass removes: entries that were due by one time, and those lost before another. */
  record Cut(EntryPolicy policy, long dueBy, long lostBefore) {
    boolean takes(IndexEntry entry) {
      return policy.sweepTime(entry) <= dueBy
          || (entry.state() == State.LOST && entry.asOf() < lostBefore);
    }
  }

  /** Keys to look at again, since they may have changed. */
  record Batch(List<Key> keys, Cut cut, CountDownLatch done) {}

  private final RocksRows rows;
  private final EntryPolicy policy;
  private final PartitionProgress progress;
  private final DeferredChanges deferred;
  private final BlockingQueue<Batch> handed = new ArrayBlockingQueue<>(4);
  private final AtomicLong earliestDue = new AtomicLong();
  private volatile boolean stopped;
  private long pausedUntil;
  private long lostBefore = Long.MIN_VALUE;
  private long lossesSinceNotice;
  private long removedSinceCompaction;

  EntrySweeper(
      RocksRows rows, EntryPolicy policy, PartitionProgress progress, DeferredChanges deferred) {
    this.deferred = deferred;
    this.rows = rows;
    this.policy = policy;
    this.progress = progress;
    pausedUntil = policy.now() + MIN_PAUSE_MILLIS;
    // Of the rows that are written from now on, it is told when they are due.
    if (deferred.pending().isEmpty() && rows.isEmpty()) {
      earliestDue.set(Long.MAX_VALUE);
    }
  }

  /** Makes a pass if anything may be due, and if the pause after the last one has run out. */
  public void runIfDue() {
    // By the journal's time, not the wall's: a touch still to be read may extend an entry.
    long dueBy = progress.currentAsOf().orElse(0);
    if (dueBy < pausedUntil || dueBy <= earliestDue.get()) {
      return;
    }
    earliestDue.set(Long.MAX_VALUE);
    Pass pass = new Pass(new Cut(policy, dueBy, lostBefore));
    try {
      rows.scan(List.of(KeyRange.ALL), key -> true, pass::visit);
      pass.finish();
    } catch (RuntimeException e) {
      noteDue(0);
      throw e;
    }
    removedSinceCompaction += pass.removed;
    if (removedSinceCompaction > pass.kept / 2 && !stopped) {
      rows.compact();
      removedSinceCompaction = 0;
    }
    long pause = Math.max(MIN_PAUSE_MILLIS, pass.kept / ROWS_PER_MILLISECOND_OF_PAUSE);
    pausedUntil = policy.now() + pause;
  }

  /** Tells of an entry that is in the rows, and can be swept at this time. */
  void noteDue(long time) {
    earliestDue.accumulateAndGet(time, Math::min);
  }

  /** For the stream thread. Many losses call for a pass, even if none of them is old. */
  void noteLosses(long keys) {
    lossesSinceNotice += keys;
    if (lossesSinceNotice > policy.lostQuota() / 4) {
      lossesSinceNotice = 0;
      noteDue(0);
    }
  }

  /** For the stream thread. */
  void takeHanded(Consumer<Batch> remover) {
    List<Batch> batches = new ArrayList<>();
    handed.drainTo(batches);
    for (Batch batch : batches) {
      remover.accept(batch);
      batch.done.countDown();
    }
  }

  void stop() {
    stopped = true;
  }

  private final class Pass {
    private final Cut cut;
    private final boolean hasDueLoss;
    private final List<DeferredChange> pending = deferred.pending();
    private final LostQuota lost = new LostQuota();
    private final RowFormat format = new RowFormat();
    private List<Key> keys = new ArrayList<>();
    private long nextDue = Long.MAX_VALUE;
    private long kept;
    private long removed;

    Pass(Cut cut) {
      this.cut = cut;
      hasDueLoss =
          pending.stream()
              .anyMatch(change -> change instanceof ServerLoss && change.due() <= cut.dueBy);
    }

    boolean visit(byte[] bytes, byte[] row) {
      Key key = Key.wrap(bytes);
      List<IndexEntry> entries = format.decode(key, row);
      boolean rewritten = DeferredChanges.apply(pending, key, row, entries) && hasDueLoss;
      boolean due = false;
      for (IndexEntry entry : entries) {
        if (cut.takes(entry)) {
          due = true;
        } else {
          keep(entry);
        }
      }
      if (due) {
        removed++;
      } else {
        kept++;
      }
      if ((due || rewritten) && keys.add(key) && keys.size() == BATCH) {
        handOver(false);
      }
      return !stopped;
    }

    private void keep(IndexEntry entry) {
      nextDue = Math.min(nextDue, policy.sweepTime(entry));
      if (entry.state() == State.LOST) {
        lost.add(entry.asOf());
      }
    }

    void finish() {
      handOver(true);
      for (DeferredChange change : pending) {
        if (change.due() > cut.dueBy) {
          nextDue = Math.min(nextDue, change.due());
        } else if (!stopped) {
          deferred.remove(change);
        }
      }
      lostBefore = lost.oldestToKeep(Math.max(policy.lostQuota(), kept - lost.count()));
      noteDue(lostBefore == Long.MIN_VALUE ? nextDue : 0);
    }

    private void handOver(boolean andWait) {
      Batch batch = new Batch(keys, cut, new CountDownLatch(andWait ? 1 : 0));
      keys = new ArrayList<>();
      try {
        boolean taken = false;
        boolean done = false;
        while (!stopped && !done) {
          taken = taken || handed.offer(batch, 100, TimeUnit.MILLISECONDS);
          done = taken && batch.done.await(100, TimeUnit.MILLISECONDS);
        }
      } catch (InterruptedException e) {
        throw CancelledException.interrupted();
      }
    }
  }

  /**
   * Counts one pass's lost entries by age, to find those to forget early: a full cache evicts
   * without end, and a week of that can dwarf its live keys.
   */
  private static final class LostQuota {
    private static final long MINUTE = 60_000;

    private final NavigableMap<Long, Long> byMinute = new TreeMap<>();
    private long count;

    void add(long lostAt) {
      byMinute.merge(Math.floorDiv(lostAt, MINUTE) * MINUTE, 1L, Long::sum);
      count++;
    }

    long count() {
      return count;
    }

    /** Whole minutes stay, so that a restart's losses are never cut in the middle. */
    long oldestToKeep(long quota) {
      long newer = 0;
      for (Map.Entry<Long, Long> minute : byMinute.descendingMap().entrySet()) {
        newer += minute.getValue();
        if (newer >= quota && newer < count) {
          return minute.getKey();
        }
      }
      return Long.MIN_VALUE;
    }
  }
}
