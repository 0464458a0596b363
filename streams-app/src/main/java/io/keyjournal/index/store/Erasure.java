package io.keyjournal.index.store;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.State;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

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
  boolean applyTo(Key key, long offset, List<Entry> entries) {
    boolean changed = false;
    for (int i = 0; offset < before && i < entries.size(); i++) {
      Entry entry = entries.get(i);
      if (entry.state() == state && reaches(entry) && filter.matches(key)) {
        entries.set(i, Transitions.erased(entry, time));
        changed = true;
      }
    }
    return changed;
  }

  private boolean reaches(Entry entry) {
    Key last = state == State.LOST ? entry.key() : upTo.get(entry.server());
    return last != null
        && entry.key().compareTo(last) <= 0
        && !entry.deadline().equals(Deadline.PAST);
  }

  /** When all that it took can be swept. */
  long due() {
    return time + StoreSettings.GRACE_MILLIS;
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
}
