package io.keyjournal.core;

import java.time.Instant;
import java.util.Optional;

/**
 * When an item expires, on our wall clock. memcached's TTL rules live here.
 *
 * <p>A server's clock may say anything, so its absolute times are converted with the {@code time}
 * that it reports in {@code stats}.
 */
public record Deadline(long epochMillis) implements Comparable<Deadline> {
  public static final Deadline NEVER = new Deadline(Long.MAX_VALUE);
  public static final Deadline PAST = new Deadline(0);

  /** Above 30 days, memcached reads a TTL as a Unix time. */
  private static final int MAX_RELATIVE_TTL = 2_592_000;

  /** The deadline that a TTL asks for, given as a client gives it to memcached. */
  public static Deadline ofTtl(int ttl, long nowMillis) {
    if (ttl == 0) {
      return NEVER;
    }
    if (ttl < 0) {
      return PAST;
    }
    return new Deadline(ttl > MAX_RELATIVE_TTL ? ttl * 1000L : nowMillis + ttl * 1000L);
  }

  /** The deadline of an item for which a server reports this many seconds left; -1 is never. */
  public static Deadline ofRemaining(long seconds, long nowMillis) {
    return seconds == -1 ? NEVER : new Deadline(nowMillis + seconds * 1000);
  }

  /** The deadline of a crawl's {@code exp}: a time on the server's clock, or -1 for never. */
  public static Deadline ofServerTime(long exp, long serverNowSeconds, long nowMillis) {
    return exp == -1 ? NEVER : new Deadline(nowMillis + (exp - serverNowSeconds) * 1000);
  }

  /** The TTL that makes a server expire an item at this deadline: negative once it has passed. */
  public int toTtl(long serverNowSeconds, long nowMillis) {
    if (isNever()) {
      return 0;
    }
    if (hasPassed(nowMillis)) {
      return -1;
    }
    long seconds = Math.max(1, (epochMillis - nowMillis + 500) / 1000);
    return (int)
        (seconds <= MAX_RELATIVE_TTL
            ? seconds
            : Math.min(Integer.MAX_VALUE, serverNowSeconds + seconds));
  }

  public boolean isNever() {
    return epochMillis == Long.MAX_VALUE;
  }

  public boolean hasPassed(long nowMillis) {
    return epochMillis <= nowMillis;
  }

  /** Whether two readings can be one deadline, given that memcached's clock ticks once a second. */
  public boolean isCloseTo(Deadline other) {
    return (isNever() || other.isNever())
        ? equals(other)
        : Math.abs(epochMillis - other.epochMillis) <= 2000;
  }

  /** The moment of expiry; empty for never. */
  public Optional<Instant> instant() {
    return isNever() ? Optional.empty() : Optional.of(Instant.ofEpochMilli(epochMillis));
  }

  @Override
  public int compareTo(Deadline other) {
    return Long.compare(epochMillis, other.epochMillis);
  }

  @Override
  public String toString() {
    return instant().map(Instant::toString).orElse("never");
  }
}
