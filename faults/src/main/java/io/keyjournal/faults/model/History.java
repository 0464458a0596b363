package io.keyjournal.faults.model;

import static java.util.Comparator.comparingLong;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.faults.model.Note.Delivery;
import io.keyjournal.faults.model.Note.Fault;
import io.keyjournal.faults.model.Note.Op;
import io.keyjournal.faults.model.Note.Outcome;
import io.keyjournal.faults.model.Note.Read;
import io.keyjournal.faults.model.Note.Restore;
import io.keyjournal.faults.model.Note.Source;
import io.keyjournal.faults.model.Note.VaultRecheck;
import io.keyjournal.faults.model.Note.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** A run's notes, put in order. */
public final class History {
  /** How long after a newer connection's reply a server may still be reading an older one. */
  private static final long STRAGGLER_MILLIS = 5000;

  private record Link(String client, String server) {}

  private final List<Write> writes;
  private final List<Read> reads = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final List<Restore> restores = new ArrayList<>();
  private final NavigableSet<Long> rechecks = new TreeSet<>();
  private final Map<String, NavigableMap<Long, Delivery>> deliveries = new HashMap<>();
  private final Map<Link, NavigableMap<Long, Write>> answered = new HashMap<>();
  private final Map<Long, Long> firstSeen = new HashMap<>();

  /** Of two notes on one write, the later counts. */
  public History(List<Note> notes) {
    Map<Long, Write> byId = new HashMap<>();
    for (Note note : notes) {
      if (note instanceof Write write) {
        byId.put(write.id(), write);
      } else if (note instanceof Read read) {
        add(read);
      } else if (note instanceof Delivery delivery) {
        deliveries
            .computeIfAbsent(delivery.client(), client -> new TreeMap<>())
            .put(delivery.upTo(), delivery);
      } else if (note instanceof Fault fault) {
        faults.add(fault);
      } else if (note instanceof VaultRecheck recheck) {
        rechecks.add(recheck.at());
      } else {
        restores.add((Restore) note);
      }
    }
    writes = byId.values().stream().sorted(comparingLong(Write::start)).toList();
    reads.sort(comparingLong(Read::start));
    restores.sort(comparingLong(Restore::start));
    for (Write write : writes) {
      if (write.outcome() == Outcome.APPLIED && !write.client().equals(Write.PURGE)) {
        answered.computeIfAbsent(linkOf(write), link -> new TreeMap<>()).put(write.start(), write);
      }
    }
  }

  private void add(Read read) {
    reads.add(read);
    Version version = read.version();
    if (version != null) {
      firstSeen.merge(version.write(), read.end(), Math::min);
    }
  }

  private static Link linkOf(Write write) {
    return new Link(write.client(), Family.serverOf(write.key()));
  }

  public List<Write> writes() {
    return writes;
  }

  public List<Read> reads() {
    return reads;
  }

  List<Read> readsOf(String key, Source source) {
    return reads.stream()
        .filter(read -> read.source() == source && read.key().equals(key))
        .toList();
  }

  boolean hasVaultRecheck(long from, long to) {
    return !rechecks.subSet(from, true, to, true).isEmpty();
  }

  public List<Fault> faults() {
    return faults;
  }

  public List<Restore> restores() {
    return restores;
  }

  /** A client's applied writes to one server, by their start. */
  NavigableMap<Long, Write> answered(String client, String server) {
    return answered.getOrDefault(new Link(client, server), new TreeMap<>());
  }

  /** The writes to a key, by their start. */
  List<Change> changesOf(String key) {
    return writes.stream()
        .filter(
            write ->
                write.key().equals(key)
                    || (write.hasGlob() && Glob.parse(write.key()).matches(Key.of(key))))
        .map(write -> new Change(write, landedBy(write), knownAt(write), settledAt(write)))
        .toList();
  }

  private long landedBy(Write write) {
    if (write.outcome() != Outcome.UNKNOWN || write.client().equals(Write.PURGE)) {
      return write.end();
    }
    // A call that timed out can sit in a stalled link or a frozen server for any length of time.
    long overtaken =
        Optional.ofNullable(
                answered(write.client(), Family.serverOf(write.key())).higherEntry(write.end()))
            .map(next -> next.getValue().end() + STRAGGLER_MILLIS)
            .orElse(Note.NEVER);
    return write.op() == Op.SET
        ? Math.min(overtaken, firstSeen.getOrDefault(write.id(), Note.NEVER))
        : overtaken;
  }

  private long settledAt(Write write) {
    return write.usesLibrary() ? Math.max(landedBy(write), deliveredAt(write)) : landedBy(write);
  }

  private long knownAt(Write write) {
    boolean announced =
        write.client().equals(Write.PURGE)
            || (!write.hasGlob() && write.op() != Op.TOUCH && Family.of(write.key()).isGuarded());
    if (write.outcome() != Outcome.APPLIED) {
      return Note.NEVER;
    }
    return announced ? write.end() : deliveredAt(write);
  }

  /** When Kafka was known to have a write's event, or a gap in its place. */
  long deliveredAt(Write write) {
    return Optional.ofNullable(deliveries.get(write.client()))
        .map(its -> its.higherEntry(write.end()))
        .map(next -> next.getValue().at())
        .orElse(Note.NEVER);
  }
}
