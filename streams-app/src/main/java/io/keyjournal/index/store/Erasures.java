package io.keyjournal.index.store;

import io.keyjournal.core.Key;
import io.keyjournal.index.entry.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One partition's erasures that its rows do not show yet, oldest first. Thread-safe. */
final class Erasures {
  /** Each one costs every read a little, and all must fit in a Kafka record. */
  private static final int MAX_PENDING = 8;

  private static final int MAX_BYTES = 64 << 10;

  private volatile List<Erasure> pending;

  Erasures(List<Erasure> saved) {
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
      List<Erasure> erasures, Key key, byte @Nullable [] row, List<Entry> entries) {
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
