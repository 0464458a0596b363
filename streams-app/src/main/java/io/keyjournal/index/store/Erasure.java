package io.keyjournal.index.store;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A purge's word that a range of entries is deleted. It hides them at once, and a sweep removes
 * them later.
 *
 * @param state that of the entries which it takes
 * @param before it takes only from rows whose last event has a lower offset
 * @param upTo for live entries, the last key taken on each server
 */
record Erasure(KeyFilter filter, State state, long before, Map<String, Key> upTo, long time) {
  /** Changes the entries of a row that was written at an offset, and says whether it did. */
  boolean applyTo(Key key, long offset, List<IndexEntry> entries) {
    boolean changed = false;
    for (int i = 0; offset < before && i < entries.size(); i++) {
      IndexEntry entry = entries.get(i);
      if (entry.state() == state && reaches(entry) && filter.matches(key)) {
        entries.set(i, EntryTransitions.erased(entry, time));
        changed = true;
      }
    }
    return changed;
  }

  private boolean reaches(IndexEntry entry) {
    Key last = state == State.LOST ? entry.key() : upTo.get(entry.server());
    return last != null
        && entry.key().compareTo(last) <= 0
        && !entry.deadline().equals(Deadline.PAST);
  }

  /** When all that it took can be swept. */
  long due() {
    return time + EntryPolicy.GRACE_MILLIS;
  }

  /** Whether one erasure can stand for this one and a later one. */
  boolean joins(Erasure later) {
    return state == later.state
        && filter.equals(later.filter)
        && (state == State.LOST || before == later.before);
  }

  Erasure joinedWith(Erasure later) {
    Map<String, Key> reach = new HashMap<>(upTo);
    later.upTo.forEach(
        (server, key) -> reach.merge(server, key, BinaryOperator.maxBy(Key::compareTo)));
    return new Erasure(
        filter, state, Math.max(before, later.before), reach, Math.max(time, later.time));
  }

  /** Roughly its share of the partition's summary. */
  int bytes() {
    return filter.textLength()
        + upTo.entrySet().stream().mapToInt(e -> e.getKey().length() + e.getValue().length()).sum();
  }

  /** One partition's erasures that its rows do not show yet, oldest first. Thread-safe. */
  static final class Pending {
    /** Each one costs every read a little, and all must fit in a Kafka record. */
    private static final int MAX_PENDING = 8;

    private static final int MAX_BYTES = 64 << 10;

    private volatile List<Erasure> pending;

    Pending(List<Erasure> saved) {
      pending = List.copyOf(saved);
    }

    /** Take this before reading rows: an erasure goes only once the rows show it. */
    List<Erasure> pending() {
      return pending;
    }

    synchronized void add(Erasure erasure) {
      List<Erasure> all = new ArrayList<>(pending);
      Optional<Erasure> earlier = all.stream().filter(old -> old.joins(erasure)).findFirst();
      earlier.ifPresent(all::remove);
      all.add(earlier.map(old -> old.joinedWith(erasure)).orElse(erasure));
      pending = List.copyOf(all);
    }

    /** The erasure to write into the rows now, if too many are pending. */
    Optional<Erasure> excess() {
      List<Erasure> all = pending;
      return all.size() > MAX_PENDING || all.stream().mapToInt(Erasure::bytes).sum() > MAX_BYTES
          ? Optional.of(all.get(0))
          : Optional.empty();
    }

    /** Forgets an erasure that the rows now show, unless it has grown meanwhile. */
    synchronized void remove(Erasure written) {
      pending = pending.stream().filter(erasure -> !erasure.equals(written)).toList();
    }

    /** Changes the entries decoded from a row, and says whether it did. */
    static boolean apply(
        List<Erasure> erasures, Key key, byte @Nullable [] row, List<IndexEntry> entries) {
      if (row == null || erasures.isEmpty()) {
        return false;
      }
      long offset = RowFormat.offsetOf(row);
      boolean changed = false;
      for (int i = 0; i < erasures.size(); i++) {
        changed |= erasures.get(i).applyTo(key, offset, entries);
      }
      return changed;
    }
  }
}
