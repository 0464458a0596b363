package io.keyjournal.index.store;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Counts one pass's lost entries by age, to find those to forget early: a full cache evicts without
 * end, and a week of that can dwarf its live keys.
 */
final class LostQuota {
  private static final long MINUTE = 60_000;

  private final NavigableMap<Long, Long> byMinute = new TreeMap<>();
  private long count;

  void add(long lostAt) {
    byMinute.merge(Math.floorDiv(lostAt, MINUTE) * MINUTE, 1L, Long::sum);
    count++;
  }

  long count() {
    return count;
  }

  /** Whole minutes stay, so that a restart's losses are never cut in the middle. */
  long oldestToKeep(long quota) {
    long newer = 0;
    for (Map.Entry<Long, Long> minute : byMinute.descendingMap().entrySet()) {
      newer += minute.getValue();
      if (newer >= quota && newer < count) {
        return minute.getKey();
      }
    }
    return Long.MIN_VALUE;
  }
}
