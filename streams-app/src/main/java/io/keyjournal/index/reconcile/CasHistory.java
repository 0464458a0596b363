package io.keyjournal.index.reconcile;

import io.keyjournal.core.Run;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The highest CAS that recent crawls saw on one server. A CAS only grows, so an item whose CAS is
 * no higher has not been written since, and a later gap cannot hide an overwrite of it.
 */
final class CasHistory {
  private static final int KEPT = 64;

  /** Gaps are dated by their writers' clocks. */
  private static final long SKEW_MILLIS = Duration.ofMinutes(1).toMillis();

  private final NavigableMap<Long, Long> highestByTime = new TreeMap<>();
  private @Nullable Run run;

  void add(Run crawled, long endedAt, long highest) {
    if (!crawled.equals(run)) {
      run = crawled;
      highestByTime.clear();
    }
    highestByTime.put(endedAt, highest);
    if (highestByTime.size() > KEPT) {
      highestByTime.pollFirstEntry();
    }
  }

  /** A CAS below that of every write since a time; 0 if none is known. */
  long reachedBy(Run present, long time) {
    Map.Entry<Long, Long> before = highestByTime.floorEntry(time - SKEW_MILLIS);
    return before != null && present.equals(run) ? before.getValue() : 0;
  }
}
