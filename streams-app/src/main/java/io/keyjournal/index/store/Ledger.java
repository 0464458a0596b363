package io.keyjournal.index.store;

import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.tally.History;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps one partition's {@link History}. Thread-safe. */
final class Ledger {
  private static final long SLOT_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final long RECENT_MILLIS = Duration.ofDays(1).toMillis();

  private final Map<String, Map<LossCause, Long>> losses;
  private final Map<Long, Map<LossCause, Long>> recentLosses;

  private final Map<String, Long> wipes;
  private History.Gaps gaps;

  Ledger(History saved) {
    losses = copy(saved.losses());
    recentLosses = copy(saved.recentLosses());

    wipes = new HashMap<>(saved.wipes());
    gaps = saved.gaps();
  }

  synchronized void lost(Entry entry) {
    count(losses, entry.server(), entry.cause());
    count(recentLosses, entry.asOf() - entry.asOf() % SLOT_MILLIS, entry.cause());
  }

  synchronized void wiped(String server, long time) {
    wipes.merge(server, time, Math::max);
  }

  synchronized void gap(Marker.Gap gap, boolean parked) {
    gaps = gaps.plus(new History.Gaps(1, gap.events(), parked ? 1 : 0, List.of(gap)));
  }

  synchronized History history(long now) {
    recentLosses.keySet().removeIf(start -> start < now - RECENT_MILLIS);
    return new History(copy(losses), copy(recentLosses), Map.copyOf(wipes), gaps);
  }

  private static <K> void count(Map<K, Map<LossCause, Long>> counts, K key, LossCause cause) {
    counts.computeIfAbsent(key, k -> new EnumMap<>(LossCause.class)).merge(cause, 1L, Long::sum);
  }

  private static <K> Map<K, Map<LossCause, Long>> copy(Map<K, Map<LossCause, Long>> counts) {
    Map<K, Map<LossCause, Long>> copy = new HashMap<>();
    counts.forEach((key, byCause) -> copy.put(key, new HashMap<>(byCause)));
    return copy;
  }
}
