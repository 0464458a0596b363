package io.keyjournal.faults.model;

import static java.util.Objects.requireNonNull;

import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.KeyTimeline.Change;
import io.keyjournal.faults.model.Promise.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Judges every read of a history by the writes, faults and restores around it. */
public final class Checker {
  /**
   * What a history shows. The counts are of distinct values.
   *
   * @param violations the first of each promise for each key
   * @param restored unguarded values that were read after their server had lost them
   * @param repaired likewise, values that only the guard can have put back
   * @param repairedEvictions those of the repaired that were seen to be evicted
   * @param excused values that came back within the promise's limits
   */
  public record Verdict(
      List<Violation> violations,
      long restored,
      long repaired,
      long repairedEvictions,
      long excused) {}

  private enum Return {
    RESTORED,
    REPAIRED,
    REPAIRED_EVICTION,
    EXCUSED
  }

  private record Subject(String key, Promise promise) {}

  private final Map<Subject, Violation> violations = new LinkedHashMap<>();
  private final Map<Long, Return> returns = new HashMap<>();

  private Checker() {}

  public static Verdict check(RunHistory history) {
    Checker checker = new Checker();
    Map<String, KeyTimeline> timelines = new HashMap<>();
    for (Read read : history.reads()) {
      checker.judge(
          read, timelines.computeIfAbsent(read.key(), key -> KeyTimeline.of(key, history)));
    }
    List<Violation> all = new ArrayList<>(checker.violations.values());
    all.addAll(AppCallRule.check(history));
    return new Verdict(
        all,
        checker.count(Return.RESTORED),
        checker.count(Return.REPAIRED) + checker.count(Return.REPAIRED_EVICTION),
        checker.count(Return.REPAIRED_EVICTION),
        checker.count(Return.EXCUSED));
  }

  private long count(Return kind) {
    return returns.values().stream().filter(kind::equals).count();
  }

  private void judge(Read read, KeyTimeline timeline) {
    Version version = read.version();
    if (version == null) {
      Promise promise =
          read.source() == Source.SNAPSHOT ? Promise.WHOLE_OR_ABSENT : Promise.LIVE_DATA_WINS;
      standing(read, timeline)
          .ifPresentOrElse(
              set -> report(promise, read, "misses " + set),
              () ->
                  inVault(read, timeline)
                      .ifPresent(held -> report(Promise.GUARD_REPAIRS, read, "misses " + held)));
      return;
    }
    Optional<Change> origin = timeline.originOf(version);
    if (origin.isEmpty() || version.updates() > possibleUpdates(read, origin.get(), timeline)) {
      report(Promise.BYTES_ARE_BYTES, read, "was never written");
    } else {
      judgeHit(read, version, origin.get(), timeline);
    }
  }

  private static long possibleUpdates(Read read, Change origin, KeyTimeline timeline) {
    return timeline.changes().stream()
        .filter(change -> change.is(Op.UPDATE) && change.mayBeBetween(origin.start(), read.end()))
        .count();
  }

  private void judgeHit(Read read, Version version, Change origin, KeyTimeline timeline) {
    GhostRule ghosts = new GhostRule(timeline, read, version, origin);
    boolean cameBack = ghosts.cameBack();
    if (cameBack) {
      Optional<Change> live =
          standing(read, timeline).filter(set -> set.start() > origin.landedBy());
      List<Change> unexcused = ghosts.unexcused();
      if (live.isPresent()) {
        report(Promise.LIVE_DATA_WINS, read, "took the place of " + live.get());
      } else if (!unexcused.isEmpty()) {
        report(Promise.NO_GHOSTS, read, "came back after " + unexcused.get(0));
      } else {
        returns.put(version.write(), Return.EXCUSED);
      }
    } else if (read.source().isLive() && wasEmptied(read, origin, timeline)) {
      noteReturn(KeyFamily.of(read.key()), version, Return.REPAIRED);
    } else if (read.source().isLive() && wasEvicted(read, origin, timeline)) {
      noteReturn(KeyFamily.of(read.key()), version, Return.REPAIRED_EVICTION);
    }
    DeadlineRule deadlines = new DeadlineRule(timeline, read, origin, cameBack);
    if (!deadlines.hold()) {
      report(Promise.DEADLINES_HOLD, read, "should expire in " + deadlines.possible());
    }
  }

  private static boolean wasEmptied(Read read, Change origin, KeyTimeline timeline) {
    return timeline.faults().stream()
        .filter(fault -> fault.empties(KeyFamily.serverOf(read.key())))
        .anyMatch(loss -> loss.start() > origin.landedBy() && loss.end() < read.start());
  }

  /** An item may outlast a flood, so its server must have been seen without it. */
  private static boolean wasEvicted(Read read, Change origin, KeyTimeline timeline) {
    return timeline.floods(origin.start(), read.start()).findAny().isPresent()
        && !timeline.mayBeEmptied(origin.start(), read.end())
        && timeline.reads(Source.SERVER).stream()
            .anyMatch(
                seen ->
                    seen.version() == null
                        && seen.start() > origin.landedBy()
                        && seen.end() < read.start());
  }

  private void noteReturn(KeyFamily family, Version version, Return ifGuarded) {
    if (!family.isGuarded() || !family.isRestored()) {
      returns.putIfAbsent(version.write(), family.isGuarded() ? ifGuarded : Return.RESTORED);
    }
  }

  /** What the vault last served before an app's miss, if nothing can have ended that since. */
  private static Optional<Read> inVault(Read miss, KeyTimeline timeline) {
    return timeline.reads(Source.VAULT).stream()
        .filter(held -> miss.source() == Source.LIBRARY && held.end() < miss.start())
        .reduce((earlier, later) -> later)
        .filter(held -> requireNonNull(held.expiry()).from() - Span.DEADLINE_SLACK > miss.end())
        .filter(held -> !timeline.history().hasVaultRecheck(held.start(), miss.end()))
        .filter(
            held ->
                timeline.calls().stream()
                    .noneMatch(
                        call -> call.settledAt() >= held.start() && call.start() <= miss.end()));
  }

  /** The last set before a read, if nothing but keyjournal can have removed the key since. */
  private static Optional<Change> standing(Read read, KeyTimeline timeline) {
    if (read.source() == Source.VAULT || read.source() == Source.STANDBY) {
      return Optional.empty();
    }
    return timeline.changes().stream()
        .filter(change -> change.is(Op.SET) && change.isBetween(Long.MIN_VALUE, read.start()))
        .reduce((earlier, later) -> later)
        .filter(set -> timeline.nextLoss(set.start()) > read.end())
        .filter(
            set ->
                timeline.changes().stream()
                    .filter(change -> change.mayBeBetween(set.start(), read.end()))
                    .noneMatch(change -> mayRemove(change, read.end(), timeline)));
  }

  /** After a guarded write of unknown outcome, the guard removes what it may have replaced. */
  private static boolean mayRemove(Change change, long by, KeyTimeline timeline) {
    return change.is(Op.DELETE)
        || (!change.isCertain() && !change.is(Op.TOUCH) && KeyFamily.of(timeline.key()).isGuarded())
        || ((change.mayStore() || change.is(Op.TOUCH))
            && timeline.deadlineOf(change).from() - Span.DEADLINE_SLACK <= by);
  }

  private void report(Promise promise, Read read, String what) {
    violations.putIfAbsent(new Subject(read.key(), promise), promise.brokenBy(read + " " + what));
  }
}
