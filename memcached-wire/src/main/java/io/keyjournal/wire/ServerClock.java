package io.keyjournal.wire;

import io.keyjournal.core.Deadline;

/** Puts deadlines into the terms of one server's clock, which may say anything. */
final class ServerClock {
  /** A smaller number is read as seconds from now. */
  private static final long LEAST_ABSOLUTE = 2_592_001;

  private long aheadMillis;
  private long lastReading;

  ServerClock(ServerStats stats) {
    lastReading = stats.time() * 1000 - stats.readAt();
    aheadMillis = lastReading;
  }

  /** A stall on either side makes a reading low, so a low one counts only when it is repeated. */
  void adjust(ServerStats stats) {
    long reading = stats.time() * 1000 - stats.readAt();
    aheadMillis = Math.max(reading, lastReading);
    lastReading = reading;
  }

  /**
   * The TTL to send. It is a moment wherever the clock allows, since a number of seconds would
   * start late by however long the request waits in a buffer.
   */
  int ttl(Deadline deadline, long nowMillis) {
    long serverNow = seconds(nowMillis);
    if (deadline.isNever() || deadline.hasPassed(nowMillis) || serverNow < LEAST_ABSOLUTE) {
      return deadline.toTtl(serverNow, nowMillis);
    }
    return (int) Math.min(Integer.MAX_VALUE, seconds(deadline.epochMillis()));
  }

  private long seconds(long ourMillis) {
    return (ourMillis + aheadMillis + 500) / 1000;
  }
}
