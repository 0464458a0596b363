package io.keyjournal.testkit;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that a test can move forward. */
public final class TestClock extends Clock {
  private final Clock base;
  private final AtomicLong aheadMillis;

  private TestClock(Clock base, AtomicLong aheadMillis) {
    this.base = base;
    this.aheadMillis = aheadMillis;
  }

  /** A clock that moves only when told to. */
  public static TestClock stoppedAt(Instant start) {
    return new TestClock(Clock.fixed(start, ZoneOffset.UTC), new AtomicLong());
  }

  /** A clock that keeps real time between jumps. */
  public static TestClock running() {
    return new TestClock(Clock.systemUTC(), new AtomicLong());
  }

  public void advance(Duration by) {
    aheadMillis.addAndGet(by.toMillis());
  }

  @Override
  public Instant instant() {
    return base.instant().plusMillis(aheadMillis.get());
  }

  @Override
  public ZoneId getZone() {
    return base.getZone();
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return new TestClock(base.withZone(zone), aheadMillis);
  }
}
