package io.keyjournal.faults.model;

import io.keyjournal.faults.model.Note.Fault;
import io.keyjournal.faults.model.Note.Harm;
import io.keyjournal.faults.model.Note.Outcome;
import io.keyjournal.faults.model.Note.Read;
import io.keyjournal.faults.model.Note.Restore;
import io.keyjournal.faults.model.Note.Source;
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
record Timeline(
    String key,
    History history,
    List<Change> calls,
    List<Change> changes,
    List<Fault> faults,
    List<Restore> restores,
    Map<Source, List<Read>> readsBySource) {
  static Timeline of(String key, History history) {
    String server = Family.serverOf(key);
    List<Change> calls = history.changesOf(key);
    return new Timeline(
        key,
        history,
        calls,
        calls.stream().filter(call -> call.write().outcome() != Outcome.NO_EFFECT).toList(),
        history.faults().stream().filter(fault -> fault.target().equals(server)).toList(),
        Family.of(key).isRestored() ? history.restores() : List.of(),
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
        .anyMatch(fault -> fault.empties(Family.serverOf(key)) && fault.overlaps(from, to));
  }

  Stream<Fault> floods(long from, long to) {
    return faults.stream().filter(fault -> fault.harm() == Harm.FLOOD && fault.overlaps(from, to));
  }

  /** The earliest that the server can have been emptied or have evicted the key, from a time on. */
  long nextLoss(long from) {
    return faults.stream()
        .filter(fault -> fault.harm() != Harm.PAUSE && fault.end() >= from)
        .mapToLong(Fault::start)
        .min()
        .orElse(Note.NEVER);
  }

  /** The deadline that a set or a touch gave. */
  Span deadlineOf(Change change) {
    long clock = serverClockAt(change.start(), change.landedBy());
    return new Span(clock, change.landedBy()).plusTtl(change.write().ttl());
  }

  /** The earliest that the server's clock can read: just after a pause, it has not moved on yet. */
  long serverClockAt(long from, long to) {
    return faults.stream()
        .filter(fault -> fault.harm() == Harm.PAUSE)
        .filter(fault -> fault.start() <= to && fault.end() + 1000 >= from)
        .mapToLong(Fault::start)
        .reduce(from, Math::min);
  }
}
