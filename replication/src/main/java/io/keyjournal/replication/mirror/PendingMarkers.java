package io.keyjournal.replication.mirror;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.journal.Changes;
import io.keyjournal.journal.Effect;
import io.keyjournal.schemas.Marker;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The purges and flushes that one standby has yet to undergo. It may hold items that its source has
 * evicted, and no event names those, so each takes a pass over its keys.
 */
final class PendingMarkers {
  private static final int MAX_REMEMBERED = 1000;

  /** The server's clock ticks once a second, so a delayed flush can strike this much later. */
  private static final long FLUSH_SLACK_MILLIS = 2000;

  private record Flush(long due, boolean sure) {}

  private final Set<Marker> known = new LinkedHashSet<>();
  private final Set<KeyFilter> purges = new LinkedHashSet<>();
  private final List<Flush> flushes = new ArrayList<>();

  void note(Changes changes, Server source) {
    changes.purges().stream().filter(this::isNew).forEach(purge -> purges.add(purge.filter()));
    for (Marker.Flush flush : changes.flushes(source)) {
      if (isNew(flush)) {
        long due = Effect.of(flush) == Effect.WILL_DELETE ? flush.due() + FLUSH_SLACK_MILLIS : 0;
        flushes.add(new Flush(due, changes.isPlaced(flush)));
      }
    }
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

  /** Runs one sweep for all the flushes that have struck, and that may have been the source's. */
  void runFlushes(Runnable sweep) {
    run(flush -> true, sweep);
  }

  /** The same for those that surely were. */
  void runSureFlushes(Runnable sweep) {
    run(Flush::sure, sweep);
  }

  private void run(Predicate<Flush> counts, Runnable sweep) {
    long now = System.currentTimeMillis();
    if (flushes.stream().anyMatch(flush -> flush.due() <= now && counts.test(flush))) {
      sweep.run();
      flushes.removeIf(flush -> flush.due() <= now);
    }
  }
}
