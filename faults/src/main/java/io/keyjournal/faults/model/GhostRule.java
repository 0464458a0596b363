package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.KeyTimeline.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Whether a value was read after its end, and whether the promise's limits allow for that. */
final class GhostRule {
  /** How long a restore follows the journal after its last add. */
  private static final long LINGER_MILLIS = 2000;

  /**
   * An eviction is journaled once the key is still missing 2 s later, or on a busy machine more.
   */
  private static final long EVICTION_REPORT_MILLIS = 5000;

  private final KeyTimeline timeline;
  private final Read read;
  private final Version version;
  private final Change origin;
  private final List<Change> later;

  GhostRule(KeyTimeline timeline, Read read, Version version, Change origin) {
    this.timeline = timeline;
    this.read = read;
    this.version = version;
    this.origin = origin;
    later =
        timeline.changes().stream()
            .filter(change -> change.isBetween(origin.landedBy(), read.start()))
            .filter(change -> !change.is(Op.TOUCH))
            // A standby hears only of what the journal does.
            .filter(change -> read.source() != Source.STANDBY || change.knownAt() < read.start())
            .toList();
  }

  /** Whether the value had been deleted, purged, flushed or overwritten before the read. */
  boolean cameBack() {
    return end(later, change -> true);
  }

  /**
   * The changes that ended the value, and that no restore may have undone; empty if all is well.
   */
  List<Change> unexcused() {
    List<Change> standing = new ArrayList<>(later);
    for (Restore restore : timeline.restores()) {
      List<Change> before = standing.stream().filter(c -> c.start() <= restore.end()).toList();
      if (mayHaveAdded(restore, before) && mayHaveLeft(restore, before)) {
        standing.removeAll(before);
      }
    }
    return end(standing, change -> true) ? standing : List.of();
  }

  private boolean mayHaveAdded(Restore restore, List<Change> before) {
    // Only a loss lets a restore put back what a client without the library wrote.
    boolean accounted =
        KeyFamily.of(read.key()) != KeyFamily.PLAIN
            || timeline.mayBeEmptied(origin.start(), restore.end())
            || timeline
                .floods(origin.start() - EVICTION_REPORT_MILLIS, restore.end())
                .anyMatch(this::mayHaveEvicted);
    return accounted
        && restore.start() <= read.end()
        && !end(before, change -> change.knownAt() < restore.start());
  }

  /** A key that had been deleted cannot be evicted, so a flood does not account for its loss. */
  private boolean mayHaveEvicted(Fault flood) {
    long deleted =
        timeline.changes().stream()
            .filter(
                change -> change.is(Op.DELETE) && change.isBetween(Long.MIN_VALUE, flood.start()))
            .mapToLong(Change::start)
            .reduce(Long.MIN_VALUE, Math::max);
    return timeline.changes().stream()
        .anyMatch(change -> change.mayStore() && change.mayBeBetween(deleted, flood.end()));
  }

  /**
   * The add came after every one of these changes began, and the restore listened on from there.
   */
  private boolean mayHaveLeft(Restore restore, List<Change> before) {
    long addedAfter =
        before.stream()
            .filter(change -> !change.is(Op.UPDATE))
            .mapToLong(Change::start)
            .reduce(restore.start(), Math::max);
    return read.start() <= restore.end()
        || !restore.whole()
        || wasBuiltOn(restore)
        || !end(
            before,
            change -> change.knownAt() < Math.max(addedAfter, change.start()) + LINGER_MILLIS);
  }

  /**
   * Once an app has appended to an item or counted on it, it is the app's and is not taken back.
   */
  private boolean wasBuiltOn(Restore restore) {
    return version.updates() > 0
        && timeline.changes().stream()
            .anyMatch(c -> c.is(Op.UPDATE) && c.mayBeBetween(restore.start(), restore.end()));
  }

  /** Whether the chosen changes end the value. Updates do if there are more than it shows. */
  private boolean end(List<Change> changes, Predicate<Change> chosen) {
    List<Change> some = changes.stream().filter(chosen).toList();
    return some.size() > version.updates() || some.stream().anyMatch(c -> !c.is(Op.UPDATE));
  }
}
