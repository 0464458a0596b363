package io.keyjournal.sink.restore;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.ServerStats;

/** The way of one server's items to one target, and the rules that decide which may go it. */
final class Route {
  /** How far an app's clock may be behind ours. */
  private static final long SKEW_MILLIS = 2000;

  private final Server target;
  private final ServerStats stats;
  private final History history;
  private final Commands commands;
  private final Sightings onSource;
  private final Sightings onTarget;

  /** The target is the very process that the items were read from. */
  private final boolean sameRun;

  /** By when the target's last flush since the snapshot had struck, on our clock; or 0. */
  private final long flushedBy;

  /** The snapshot shows what came of an earlier touch or loss, however late that was journaled. */
  private final long checkedSince;

  Route(Chain source, Server target, boolean sameRun, ServerStats stats, History history) {
    this.target = target;
    this.stats = stats;
    this.history = history;
    commands = history.commands();
    onSource = history.on(source.server());
    onTarget = history.on(target);
    this.sameRun = sameRun;
    checkedSince = source.checkedSince().toEpochMilli();
    flushedBy = wasFlushedSince(source) ? onOurClock(stats.flushedAt() + 1) : 0;
  }

  /** A delayed flush is counted when it is asked for, which may be long before it strikes. */
  private boolean wasFlushedSince(Chain source) {
    if (stats.flushedAt() == 0 || stats.flushedAt() > stats.time()) {
      return false;
    }
    // A count that has gone back to 0 was reset, and tells of no flush.
    return !sameRun
        || (stats.flushes() > 0 && stats.flushes() != source.part().flushes())
        || onOurClock(stats.flushedAt() - 1) > source.snapshot().startedAt().toEpochMilli();
  }

  private long onOurClock(long serverTime) {
    return Deadline.ofServerTime(serverTime, stats.time(), stats.readAt()).epochMillis();
  }

  Server target() {
    return target;
  }

  /** The target's, as the restore began. */
  ServerStats stats() {
    return stats;
  }

  /**
   * Whether the item with this CAS in the snapshot was deleted, purged, flushed or overwritten.
   *
   * @param addedCas the CAS with which this restore added the item, which a crawl may have seen
   */
  boolean isSuperseded(Key key, long cas, long addedCas) {
    synchronized (history) {
      return isSupersededByCommand(key) || onSource.sawNewerThan(key, cas, sameRun ? addedCas : 0);
    }
  }

  private boolean isSupersededByCommand(Key key) {
    return commands.supersede(key) || onSource.flushed() || onTarget.flushed();
  }

  /** The item's deadline after the touches that the journal knows of. */
  long deadline(Key key, long cas, long stored) {
    synchronized (history) {
      long touchesFrom = checkedSince - SKEW_MILLIS;
      long seenAt = onSource.seenAt(key, cas);
      return seenAt == 0
          ? commands.deadline(key, stored, touchesFrom)
          : commands.deadline(key, onSource.seenDeadline(key), Math.max(seenAt, touchesFrom));
    }
  }

  /** Whether, if the target lacks the key, something other than a delete is known to be why. */
  boolean accountsForLoss(Key key) {
    synchronized (history) {
      Sightings.State state = onTarget.state(key);
      if (state == Sightings.State.LOST_BY_ACCIDENT && onTarget.time(key) >= checkedSince) {
        return true;
      }
      if (state == Sightings.State.LOST_UNEXPLAINED
          || (state == Sightings.State.UNSEEN
              && onSource.state(key) == Sightings.State.LOST_UNEXPLAINED)) {
        return false;
      }
      // A loss explains nothing about a key that was put back after it.
      return Math.max(flushedBy, commands.undoneAt(key)) > onTarget.time(key)
          || (!sameRun && state != Sightings.State.HELD);
    }
  }

  /**
   * Whether a superseded item's very bytes on the target may be a restore's doing. They are not if
   * they never left, if an app wrote them again, or if an operator undid their purge.
   *
   * @param addedCas the CAS with which this restore added the item; otherwise 0
   */
  boolean mayBeGhost(Item held, long snapshotCas, long addedCas) {
    synchronized (history) {
      if (held.cas() != 0 && held.cas() == addedCas) {
        return true;
      }
      if ((sameRun && held.cas() != 0 && held.cas() == snapshotCas) || onTarget.wasUnpurged(held)) {
        return false;
      }
      if (onTarget.wasRestored(held)) {
        return true;
      }
      long runBegan = onOurClock(stats.run().startedAt());
      return !commands.mayHaveWritten(held, sameRun && flushedBy == 0, runBegan)
          && (!sameRun || isSupersededByCommand(held.key()));
    }
  }
}
