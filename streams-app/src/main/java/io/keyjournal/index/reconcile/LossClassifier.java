package io.keyjournal.index.reconcile;

import io.keyjournal.core.Run;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.wire.ServerStats;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a server's counters why items are missing. A restore brings back an item whose loss
 * has a cause, so an item that any client may have deleted gets none.
 *
 * @param earlier as this node's last whole reconcile of the server began, if there was one
 * @param missing how many items have been missed since then
 */
record LossClassifier(@Nullable ServerStats earlier, ServerStats stats, long missing) {

  /** The time is when the item went, as nearly as is known. */
  record Verdict(LossCause cause, long time) {}

  Verdict classify(IndexEntry entry, long missedAt) {

    ServerStats before = earlier != null && earlier.run().equals(stats.run()) ? earlier : null;
    if (before == null && entry.asOf() < startedBy()) {
      return wiped(LossCause.RESTART, entry, WipeTimes.start(stats), missedAt);
    }
    boolean flushed =
        before == null ? WipeTimes.wasFlushed(stats) : WipeTimes.wasFlushedSince(before, stats);
    if (flushed && entry.asOf() < WipeTimes.flush(stats).latest()) {
      return wiped(LossCause.FLUSH, entry, WipeTimes.flush(stats), missedAt);
    }
    return new Verdict(onlyEvicted(before) ? LossCause.EVICTED : LossCause.UNKNOWN, missedAt);
  }

  /** Without having seen another run, only a start that is surely later than an item is blamed. */
  private long startedBy() {
    WipeTimes.Span start = WipeTimes.start(stats);
    return earlier == null ? start.earliest() : Math.max(start.latest(), earlier.readAt());
  }

  private static Verdict wiped(
      LossCause cause, IndexEntry entry, WipeTimes.Span wipe, long missedAt) {
    return new Verdict(cause, Math.min(missedAt, Math.max(wipe.earliest(), entry.asOf() + 1)));
  }

  /** The journal's deletes cannot be told from other clients' in a count, so any is a doubt. */
  private boolean onlyEvicted(@Nullable ServerStats before) {
    // A warm restart may have taken the count of deletes with it.
    if (before == null ? stats.run().pid() == Run.ANY_PID : !stats.countsOnFrom(before)) {
      return false;
    }
    return stats.evictions() - (before == null ? 0 : before.evictions()) >= missing
        && stats.deletes() == (before == null ? 0 : before.deletes());
  }
}
