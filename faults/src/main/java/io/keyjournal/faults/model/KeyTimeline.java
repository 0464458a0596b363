package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.Write;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that happened to one key.
 *
 * @param calls every write to it
 * @param changes those that may have had an effect
 * @param faults those of its server
 * @param restores those that covered it, by their start
 */
record KeyTimeline(
    String key,
    RunHistory history,
    List<Change> calls,
    List<Change> changes,
    List<Fault> faults,
    List<Restore> restores,
    Map<Source, List<Read>> readsBySource) {
  static KeyTimeline of(String key, RunHistory history) {
    String server = KeyFamily.serverOf(key);
    List<Change> calls = history.changesOf(key);
    return new KeyTimeline(
        key,
        history,
        calls,
        calls.stream().filter(call -> call.write().outcome() != Outcome.NO_EFFECT).toList(),
        history.faults().stream().filter(fault -> fault.target().equals(server)).toList(),
        KeyFamily.of(key).isRestored() ? history.restores() : List.of(),
        new EnumMap<>(Source.class));
  }

  /** What one source showed of the key, by the reads' start. */
  List<Read> reads(Source source) {
    return readsBySource.computeIfAbsent(source, its -> history.readsOf(key, its));
  }

  Optional<Change> originOf(Version version) {
    return changes.stream()
        .filter(change -> change.write().id() == version.write() && change.mayStore())
        .findAny();
  }

  boolean mayBeEmptied(long from, long to) {
    return faults.stream()
        .anyMatch(fault -> fault.empties(KeyFamily.serverOf(key)) && fault.overlaps(from, to));
  }

  Stream<Fault> floods(long from, long to) {
    return faults.stream()
        .filter(fault -> fault.kind() == FaultKind.FLOOD && fault.overlaps(from, to));
  }

  /** The earliest that the server can have been emptied or have evicted the key, from a time on. */
  long nextLoss(long from) {
    return faults.stream()
        .filter(fault -> fault.kind() != FaultKind.PAUSE && fault.end() >= from)
        .mapToLong(Fault::start)
        .min()
        .orElse(HistoryEntry.NEVER);
  }

  /** The deadline that a set or a touch gave. */
  Span deadlineOf(Change change) {
    long clock = serverClockAt(change.start(), change.landedBy());
    return new Span(clock, change.landedBy()).plusTtl(change.write().ttl());
  }

  /** The earliest that the server's clock can read: just after a pause, it has not moved on yet. */
  long serverClockAt(long from, long to) {
    return faults.stream()
        .filter(fault -> fault.kind() == FaultKind.PAUSE)
        .filter(fault -> fault.start() <= to && fault.end() + 1000 >= from)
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

    boolean isCertain() {
      return write.outcome() == Outcome.APPLIED;
    }

    /** Whether it surely took effect after one time and before another. */
    boolean isBetween(long after, long before) {
      return isCertain() && start() > after && landedBy < before;
    }

    /** Whether it may have taken effect after one time and before another. */
    boolean mayBeBetween(long after, long before) {
      return landedBy >= after && start() <= before;
    }

    /** An increment of unknown outcome may have created its counter. */
    boolean mayStore() {
      return is(Op.SET) || (is(Op.UPDATE) && !isCertain());
    }
  }
}
