package io.keyjournal.faults.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A moment that is known only to lie between two times. */
public record Span(long from, long to) {
  public static final Span NEVER = new Span(HistoryEntry.NEVER, HistoryEntry.NEVER);

  /** The promised 2 s, and one more since memcached's clock counts whole seconds. */
  public static final long DEADLINE_SLACK = 3000;

  /** A deadline that is known exactly; null for never. */
  public static Span of(@Nullable Instant deadline) {
    return deadline == null ? NEVER : new Span(deadline.toEpochMilli(), deadline.toEpochMilli());
  }

  /** When an item expires that had this TTL at this moment; 0 or less stands for never. */
  public Span plusTtl(long seconds) {
    return seconds <= 0 ? NEVER : new Span(from + seconds * 1000, to + seconds * 1000);
  }

  /** Whether the two can be the same deadline. */
  public boolean isCloseTo(Span other) {
    return from - DEADLINE_SLACK <= other.to && other.from - DEADLINE_SLACK <= to;
  }
}
