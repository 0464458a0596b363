package io.keyjournal.faults.model;

import static java.util.Comparator.comparingLong;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.faults.model.HistoryEntry.Delivery;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.VaultRecheck;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.KeyTimeline.Change;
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
public final class RunHistory {
  /** How long after a newer connection's reply a server may still be reading an older one. */
  private static final long STRAGGLER_MILLIS = 5000;

  private record Connection(String client, String server) {}

  private final List<Write> writes;
  private final List<Read> reads = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final List<Restore> restores = new ArrayList<>();
  private final NavigableSet<Long> rechecks = new TreeSet<>();
  private final Map<String, NavigableMap<Long, Delivery>> deliveries = new HashMap<>();
  private final Map<Connection, NavigableMap<Long, Write>> answered = new HashMap<>();
  private final Map<Long, Long> firstSeen = new HashMap<>();

  /** Of two notes on one write, the later counts. */
  public RunHistory(List<HistoryEntry> notes) {
    Map<Long, Write> byId = new HashMap<>();
    for (HistoryEntry note : notes) {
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
        answered
            .computeIfAbsent(connectionOf(write), unused -> new TreeMap<>())
            .put(write.start(), write);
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

  private static Connection connectionOf(Write write) {
    return new Connection(write.client(), KeyFamily.serverOf(write.key()));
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
    return answered.getOrDefault(new Connection(client, server), new TreeMap<>());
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
                answered(write.client(), KeyFamily.serverOf(write.key())).higherEntry(write.end()))
            .map(next -> next.getValue().end() + STRAGGLER_MILLIS)
            .orElse(HistoryEntry.NEVER);
    return write.op() == Op.SET
        ? Math.min(overtaken, firstSeen.getOrDefault(write.id(), HistoryEntry.NEVER))
        : overtaken;
  }

  private long settledAt(Write write) {
    return write.usesLibrary() ? Math.max(landedBy(write), deliveredAt(write)) : landedBy(write);
  }

  private long knownAt(Write write) {
    boolean announced =
        write.client().equals(Write.PURGE)
            || (!write.hasGlob()
                && write.op() != Op.TOUCH
                && KeyFamily.of(write.key()).isGuarded());
    if (write.outcome() != Outcome.APPLIED) {
      return HistoryEntry.NEVER;
    }
    return announced ? write.end() : deliveredAt(write);
  }

  /** When Kafka was known to have a write's event, or a gap in its place. */
  long deliveredAt(Write write) {
    return Optional.ofNullable(deliveries.get(write.client()))
        .map(its -> its.higherEntry(write.end()))
        .map(next -> next.getValue().at())
        .orElse(HistoryEntry.NEVER);
  }
}
