package io.keyjournal.wire;

import dev.failsafe.RateLimiter;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.CancelledException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A limit on items a second, which all the connections of an operation share. Thread-safe. */
public final class RateLimit {
  public static final RateLimit NONE = new RateLimit(null, Integer.MAX_VALUE);

  private static final long MAX_RATE = 1_000_000_000;
  private static final int STEPS_PER_SECOND = 100;

  private final @Nullable RateLimiter<Object> limiter;
  private final int step;

  private RateLimit(@Nullable RateLimiter<Object> limiter, int step) {
    this.limiter = limiter;
    this.step = step;
  }

  /** A rate of 0 is no limit. */
  public static RateLimit perSecond(long items) {
    if (items < 0 || items > MAX_RATE) {
      throw new BadInputException(
          "a rate is 1 to " + MAX_RATE + " items a second, or 0 for no limit, not " + items);
    }
    if (items == 0) {
      return NONE;
    }
    int step = (int) Math.max(1, items / STEPS_PER_SECOND);
    Duration interval = Duration.ofSeconds(step).dividedBy(items);
    return new RateLimit(RateLimiter.smoothBuilder(interval).build(), step);
  }

  /** Waits for a turn, and returns how many items it allows. */
  int acquire() {
    try {
      if (limiter != null) {
        limiter.acquirePermit();
      }
      return step;
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }
}
