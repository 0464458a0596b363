package io.keyjournal.sink.mirror;

import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.event.Marker;
import io.keyjournal.sink.follow.Changes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The purges and flushes that one standby has yet to undergo. It may hold items that its source has
 * evicted, and no event names those, so each takes a pass over its keys.
 */
final class Sweeps {
  private static final int MAX_REMEMBERED = 1000;

  /** The server's clock ticks once a second, so a delayed flush can strike this much later. */
  private static final long FLUSH_SLACK_MILLIS = 2000;

  private final Set<Marker> known = new LinkedHashSet<>();
  private final Set<KeyFilter> purges = new LinkedHashSet<>();
  private final List<Long> flushesDue = new ArrayList<>();

  void note(Changes changes, Server source) {
    changes.purges().stream().filter(this::isNew).forEach(purge -> purges.add(purge.filter()));
    changes.flushes(source).stream()
        .filter(this::isNew)
        .forEach(
            flush ->
                flushesDue.add(flush.due() > flush.time() ? flush.due() + FLUSH_SLACK_MILLIS : 0));
  }

  /** A marker comes once for each partition, and one sweep serves them all. */
  private boolean isNew(Marker marker) {
    if (known.size() >= MAX_REMEMBERED) {
      known.remove(known.iterator().next());
    }
    return known.add(marker);
  }

  /** Each purge stays pending until the sweep has returned. */
  void runPurges(Consumer<KeyFilter> sweep) {
    for (KeyFilter purged : List.copyOf(purges)) {
      sweep.accept(purged);
      purges.remove(purged);
    }
  }

  void runFlushes(long now, Runnable sweep) {
    if (flushesDue.stream().anyMatch(due -> due <= now)) {
      sweep.run();
      flushesDue.removeIf(due -> due <= now);
    }
  }
}
