package io.keyjournal.index.store;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Totals that take a scan. A short scan is made every time. The result of a longer one serves for a
 * time that grows with its length, so counting takes a small share of a core however often it is
 * asked for. Thread-safe.
 */
final class CountCache<Q, A> {
  private static final long ALWAYS_FRESH_ROWS = 50_000;
  private static final long ROWS_PER_MILLISECOND_OF_REUSE = 50;

  /** Above this a caller gets the last result while the next is counted, rather than waiting. */
  private static final long WAITED_FOR_ROWS = 500_000;

  private static final int MAX_REMEMBERED = 64;

  private record Count<A>(A result, long rows, long finishedAt) {
    boolean serves(long now, int leniency) {
      return now - finishedAt < leniency * rows / ROWS_PER_MILLISECOND_OF_REUSE;
    }
  }

  private final LongSupplier clock;
  private final BiFunction<Q, LongAdder, A> scan;
  private final Map<Q, Slot> slots = new ConcurrentHashMap<>();

  /** The scan counts the rows that it reads in its second argument. */
  CountCache(LongSupplier clock, BiFunction<Q, LongAdder, A> scan) {
    this.clock = clock;
    this.scan = scan;
  }

  A get(Q query, Executor background) {
    if (slots.size() > MAX_REMEMBERED) {
      slots.values().removeIf(slot -> !slot.isWorthKeeping());
    }
    return slots.computeIfAbsent(query, Slot::new).get(background);
  }

  private final class Slot {
    private final Q query;
    private volatile @Nullable Count<A> last;
    private volatile CompletableFuture<?> refresh = CompletableFuture.completedFuture(true);

    Slot(Q query) {
      this.query = query;
    }

    boolean isWorthKeeping() {
      Count<A> count = last;
      return count != null && count.serves(clock.getAsLong(), 1);
    }

    A get(Executor background) {
      Count<A> count = last;
      if (count == null || count.rows <= WAITED_FOR_ROWS || !count.serves(clock.getAsLong(), 5)) {
        return recount();
      }
      if (!isWorthKeeping() && refresh.isDone()) {
        refresh = CompletableFuture.supplyAsync(this::recount, background);
      }
      return count.result;
    }

    private synchronized A recount() {
      Count<A> count = last;
      if (count != null && count.serves(clock.getAsLong(), 1)) {
        return count.result;
      }
      LongAdder rows = new LongAdder();
      A result = scan.apply(query, rows);
      last =
          rows.sum() <= ALWAYS_FRESH_ROWS
              ? null
              : new Count<>(result, rows.sum(), clock.getAsLong());
      return result;
    }
  }
}
