package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.Write;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** All that happened to one key. */
final class KeyTimeline {
  /** memcached saves and resumes its clock in whole seconds. */
  private static final long DRIFT_PER_WARM_RESTART = 2000;

  private final String key;
  private final KeyFamily family;
  private final RunHistory history;
  private final Intervals<Change> calls;
  private final Map<Long, Change> origins = new HashMap<>();
  private final Intervals<Fault> faults;
  private final Intervals<Restore> restores;
  private final Map<Source, Intervals<Read>> reads = new EnumMap<>(Source.class);
  private final Map<Long, List<Read>> inSnapshots = new HashMap<>();

  KeyTimeline(String key, RunHistory history) {
    this.key = key;
    this.history = history;
    family = KeyFamily.of(key);
    String server = KeyFamily.serverOf(key);
    List<String> homes = family == KeyFamily.LOGIN ? KeyFamily.SERVERS : List.of(server);
    List<Change> all = history.changesOf(key);
    calls = new Intervals<>(all.stream(), Change::start, Change::settledAt);
    all.stream()
        .filter(call -> call.mayHaveEffect() && call.mayStore())
        .forEach(call -> origins.put(call.write().id(), call));
    faults =
        Intervals.of(history.faults().stream().filter(fault -> homes.contains(fault.target())));
    restores =
        new Intervals<>(
            history.restores().stream()
                .filter(job -> family.isRestored() && job.servers().contains(server)),
            Restore::start,
            Restore::end);
    for (Read read : history.readsOf(key)) {
      Version version = read.version();
      if (read.source() == Source.SNAPSHOT && version != null) {
        inSnapshots.computeIfAbsent(version.write(), id -> new ArrayList<>()).add(read);
      }
    }
  }

  KeyFamily family() {
    return family;
  }

  RunHistory history() {
    return history;
  }

  /** The writes of which a server or the journal may have heard between two times. */
  Stream<Change> calls(long from, long to) {
    return calls.overlapping(from, to);
  }

  /** The writes that may have had an effect on a server between two times. */
  Stream<Change> changes(long from, long to) {
    return calls(from, to).filter(call -> call.mayHaveEffect() && call.landedBy() >= from);
  }

  /** The last write of a kind that surely took effect before a time. */
  Optional<Change> last(Op op, long before) {
    return calls
        .backFrom(before)
        .filter(call -> call.is(op) && call.isBetween(Long.MIN_VALUE, before))
        .findFirst();
  }

  /** The faults of the servers that may hold the key. */
  Stream<Fault> faults(long from, long to) {
    return faults.overlapping(from, to);
  }

  /** The restores that covered the key, by their start. */
  Stream<Restore> restores(long from, long to) {
    return restores.overlapping(from, to);
  }

  /** What one source showed of the key. */
  Intervals<Read> reads(Source source) {
    return reads.computeIfAbsent(
        source,
        its ->
            new Intervals<>(
                history.readsOf(key).stream().filter(read -> read.source() == its),
                Read::start,
                Read::end));
  }

  /** The snapshots' reads of the value that a set stored. */
  List<Read> snapshotsOf(Change origin) {
    return inSnapshots.getOrDefault(origin.write().id(), List.of());
  }

  Optional<Change> originOf(Version version) {
    return Optional.ofNullable(origins.get(version.write()));
  }

  boolean mayBeEmptied(long from, long to) {
    return faults(from, to).anyMatch(Fault::empties);
  }

  Stream<Fault> floods(long from, long to) {
    return faults(from, to).filter(fault -> fault.kind() == FaultKind.FLOOD);
  }

  /**
   * The earliest that the server can have been emptied or have evicted the key, from a time on. A
   * guarded key that fails over may be missing from a server at any time.
   */
  long nextLoss(long from) {
    return family == KeyFamily.LOGIN
        ? from
        : faults(from, HistoryEntry.NEVER)
            .filter(fault -> fault.empties() || fault.kind() == FaultKind.FLOOD)
            .findFirst()
            .map(Fault::start)
            .orElse(HistoryEntry.NEVER);
  }

  /** The deadline that a set or a touch gave, as it may stand by a later time. */
  Span deadlineOf(Change change, long by) {
    long drift =
        DRIFT_PER_WARM_RESTART
            * faults(change.start(), by)
                .filter(fault -> fault.kind() == FaultKind.WARM_RESTART)
                .count();
    long clock = serverClockAt(change.start(), change.landedBy());
    return new Span(clock - drift, change.landedBy() + drift).plusTtl(change.write().ttl());
  }

  /** Whether a write may be why the key is gone by a time: it deleted it, or let it expire. */
  boolean mayRemove(Change change, long by) {
    return change.is(Op.DELETE)
        || ((change.mayStore() || change.is(Op.TOUCH))
            && deadlineOf(change, by).from() - Span.DEADLINE_SLACK <= by);
  }

  /** The earliest that the server's clock can read: just after a pause, it has not moved on yet. */
  long serverClockAt(long from, long to) {
    return faults(from - 1000, to)
        .filter(fault -> fault.kind() == FaultKind.PAUSE)
        .mapToLong(Fault::start)
        .reduce(from, Math::min);
  }

  /**
   * A write, with what the rest of the history says about it.
   *
   * @param landedBy it reached its server by then, or never did
   * @param knownAt the journal had it by then; {@link HistoryEntry#NEVER} if it may not have it at
   *     all
   * @param settledAt by then neither its server nor the journal is to hear more of it
   */
  record Change(Write write, long landedBy, long knownAt, long settledAt) {
    long start() {
      return write.start();
    }

    boolean is(Op op) {
      return write.op() == op;
    }

    boolean isPurge() {
      return write.client().equals(Write.PURGE);
    }

    boolean isCertain() {
      return write.outcome() == Outcome.APPLIED;
    }

    boolean mayHaveEffect() {
      return write.outcome() != Outcome.NO_EFFECT;
    }

    /** Whether it surely took effect after one time and before another. */
    boolean isBetween(long after, long before) {
      return isCertain() && start() > after && landedBy < before;
    }

    /** An increment of unknown outcome may have created its counter. */
    boolean mayStore() {
      return is(Op.SET) || (is(Op.UPDATE) && !isCertain());
    }

    /** The same, for a key that it may not have reached. */
    Change inDoubt() {
      Write call =
          new Write(
              write.id(),
              write.client(),
              write.op(),
              write.key(),
              write.ttl(),
              write.start(),
              write.end(),
              Outcome.UNKNOWN);
      return new Change(call, landedBy, HistoryEntry.NEVER, settledAt);
    }
  }
}
