package io.keyjournal.index.purge;

import io.keyjournal.api.KeyName;
import io.keyjournal.api.PurgePreview;
import io.keyjournal.api.PurgePreview.PrefixCount;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.index.tally.Group;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Sums up matches that come in any order, in bounded memory. For one thread. */
final class MatchCounter {
  private static final int SHOWN = 20;
  private static final int MAX_PREFIXES = 10_000;

  private final KeyFilter guard;
  private final Map<Key, Long> prefixes = new HashMap<>();
  private final NavigableSet<Key> sample = new TreeSet<>();
  private long count;
  private long guarded;

  MatchCounter(KeyFilter guard) {
    this.guard = guard;
  }

  void add(Key key) {
    count++;
    addLost(key);
    Group.prefixOf(key, 0).ifPresent(prefix -> countPrefix(prefix, 1));
    offer(key);
  }

  void addLost(Key key) {
    guarded += guard.matches(key) ? 1 : 0;
  }

  void addAll(MatchCounter other) {
    count += other.count;
    guarded += other.guarded;
    other.prefixes.forEach(this::countPrefix);
    other.sample.forEach(this::offer);
  }

  private void countPrefix(Key prefix, long matches) {
    if (prefixes.size() < MAX_PREFIXES || prefixes.containsKey(prefix)) {
      prefixes.merge(prefix, matches, Long::sum);
    }
  }

  private void offer(Key key) {
    if (sample.size() < SHOWN) {
      sample.add(key);
    } else if (key.compareTo(sample.last()) < 0 && sample.add(key)) {
      sample.pollLast();
    }
  }

  PurgePreview preview(List<Unreachable> unreachable, List<Server> uncrawlable) {
    List<PrefixCount> largest =
        prefixes.entrySet().stream()
            .sorted(
                Map.Entry.<Key, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
            .limit(SHOWN)
            .map(group -> new PrefixCount(group.getKey(), group.getValue()))
            .toList();
    return new PurgePreview(
        count,
        largest,
        count - largest.stream().mapToLong(PrefixCount::count).sum(),
        sample.stream().map(KeyName::of).toList(),
        guarded,
        unreachable,
        uncrawlable,
        !unreachable.isEmpty() || !uncrawlable.isEmpty());
  }
}
