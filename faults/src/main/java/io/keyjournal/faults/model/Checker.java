package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.KeyTimeline.Change;
import io.keyjournal.faults.model.Promise.Violation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Judges every read of a history by the writes, faults and restores around it. */
public final class Checker {
  /**
   * What a history shows. The counts are of distinct values.
   *
   * @param violations the first of each promise for each key
   * @param restored unguarded values that were read after their server had lost them
   * @param repaired likewise, values that only the guard can have put back
   * @param repairedEvictions those of the repaired that were seen to be evicted
   * @param sessionsOwed guarded values that were read while they were owed, whatever a server lost
   * @param excused values that came back within the promise's limits
   */
  public record Verdict(
      List<Violation> violations,
      long restored,
      long repaired,
      long repairedEvictions,
      long sessionsOwed,
      long excused) {}

  private enum Return {
    RESTORED,
    REPAIRED,
    REPAIRED_EVICTION,
    EXCUSED
  }

  private final KeyTimeline timeline;
  private final Map<Promise, Violation> violations = new EnumMap<>(Promise.class);
  private final Map<Long, Return> returns = new HashMap<>();
  private final Set<Long> owed = new HashSet<>();

  private Checker(String key, RunHistory history) {
    timeline = new KeyTimeline(key, history);
    history.readsOf(key).forEach(this::judge);
  }

  public static Verdict check(RunHistory history) {
    List<Checker> keys =
        history.keysRead().parallelStream().map(key -> new Checker(key, history)).toList();
    List<Violation> all = new ArrayList<>();
    keys.forEach(key -> all.addAll(key.violations.values()));
    all.addAll(AppCallRule.check(history));
    all.addAll(AppCallRule.checkStops(history));
    all.addAll(RefillRule.needless(history.faults(), history.restores()));
    return new Verdict(
        all,
        count(keys, Return.RESTORED),
        count(keys, Return.REPAIRED) + count(keys, Return.REPAIRED_EVICTION),
        count(keys, Return.REPAIRED_EVICTION),
        keys.stream().mapToLong(key -> key.owed.size()).sum(),
        count(keys, Return.EXCUSED));
  }

  private static long count(List<Checker> keys, Return kind) {
    return keys.stream().flatMap(key -> key.returns.values().stream()).filter(kind::equals).count();
  }

  private void judge(Read read) {
    Version version = read.version();
    if (version == null) {
      judgeMiss(read);
      return;
    }
    Optional<Change> origin = timeline.originOf(version);
    if (origin.isEmpty() || version.updates() > possibleUpdates(read, origin.get())) {
      report(Promise.BYTES_ARE_BYTES, read, "was never written");
    } else if (timeline.family() != KeyFamily.LOGIN
        || read.source() == Source.LIBRARY
        || read.source() == Source.VAULT) {
      // After a failover a server may hold an old session, as long as no app gets to read it.
      judgeHit(read, version, origin.get());
    }
  }

  private long possibleUpdates(Read read, Change origin) {
    return timeline
        .changes(origin.start(), read.end())
        .filter(change -> change.is(Op.UPDATE))
        .count();
  }

  private void judgeMiss(Read read) {
    MissRule rule = new MissRule(timeline, read);
    Promise ofStanding =
        read.source() == Source.SNAPSHOT ? Promise.WHOLE_OR_ABSENT : Promise.LIVE_DATA_WINS;
    rule.standing().ifPresent(set -> report(ofStanding, read, "misses " + set));
    rule.unpurged().ifPresent(set -> report(Promise.UNDO_WORKS, read, "misses " + set));
    rule.inVault().ifPresent(held -> report(Promise.GUARD_REPAIRS, read, "misses " + held));
    rule.acknowledged().ifPresent(set -> report(Promise.SESSIONS_LAST, read, "misses " + set));
  }

  private void judgeHit(Read read, Version version, Change origin) {
    MissRule misses = new MissRule(timeline, read);
    misses.acknowledged().ifPresent(set -> owed.add(set.write().id()));
    GhostRule ghosts = new GhostRule(timeline, read, version, origin);
    boolean cameBack = ghosts.cameBack();
    if (cameBack) {
      Optional<Change> live = misses.standing().filter(set -> set.start() > origin.landedBy());
      List<Change> unexcused = ghosts.unexcused();
      if (live.isPresent()) {
        report(Promise.LIVE_DATA_WINS, read, "took the place of " + live.get());
      } else if (!unexcused.isEmpty()) {
        report(Promise.NO_GHOSTS, read, "came back after " + unexcused.get(0));
      } else {
        returns.put(version.write(), Return.EXCUSED);
      }
    } else if (read.source().isLive() && wasEmptied(read, origin)) {
      noteReturn(version, Return.REPAIRED);
    } else if (read.source().isLive() && wasEvicted(read, origin)) {
      noteReturn(version, Return.REPAIRED_EVICTION);
    }
    DeadlineRule deadlines = new DeadlineRule(timeline, read, origin, cameBack);
    if (!deadlines.hold()) {
      report(Promise.DEADLINES_HOLD, read, "should expire in " + deadlines.possible());
    }
  }

  private boolean wasEmptied(Read read, Change origin) {
    return timeline
        .faults(origin.landedBy(), read.start())
        .filter(Fault::empties)
        .anyMatch(loss -> loss.start() > origin.landedBy() && loss.end() < read.start());
  }

  /** An item may outlast a flood, so its server must have been seen without it. */
  private boolean wasEvicted(Read read, Change origin) {
    return timeline.floods(origin.start(), read.start()).findAny().isPresent()
        && !timeline.mayBeEmptied(origin.start(), read.end())
        && timeline
            .reads(Source.SERVER)
            .overlapping(origin.landedBy(), read.start())
            .anyMatch(
                seen ->
                    seen.version() == null
                        && seen.start() > origin.landedBy()
                        && seen.end() < read.start());
  }

  /** Counts only the keys for which it is plain who put them back, and from where. */
  private void noteReturn(Version version, Return ifGuarded) {
    KeyFamily family = timeline.family();
    if (family != KeyFamily.CART && family != KeyFamily.LOGIN) {
      returns.putIfAbsent(version.write(), family.isGuarded() ? ifGuarded : Return.RESTORED);
    }
  }

  private void report(Promise promise, Read read, String what) {
    violations.putIfAbsent(promise, promise.brokenBy(read + " " + what));
  }
}
