package io.keyjournal.journal.outbox;

import io.keyjournal.core.Deadline;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Observation;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a writer's events the broker's time, whatever its own clock says. They are stamped with a
 * steady local time, which no step of the clock moves, and corrected as they are sent: only then is
 * the broker's time sure to be known. Thread-safe.
 */
public final class WriterClock {
  private static final Logger LOG = LoggerFactory.getLogger(WriterClock.class);

  /** A smaller error is not worth a copy of every event. */
  private static final long TOLERANCE_MILLIS = 20;

  private static final long ROUGH_MILLIS = 500;
  private static final long WORTH_A_WARNING_MILLIS = 2000;

  private final InstantSource wall;
  private final String source;
  private final long startMillis;
  private final long startNanos;
  private volatile long offset;
  private volatile boolean learned;
  private long wallOffset;
  private boolean warned;

  WriterClock(InstantSource wall, String source) {
    this.wall = wall;
    this.source = source;
    Instant start = wall.instant();
    startNanos = System.nanoTime() - start.getNano();
    startMillis = start.getEpochSecond() * 1000;
  }

  /**
   * The time to stamp an event with, and to count its TTL from. It is never a whole second, so a
   * deadline that is one was given as a Unix time, and needs no correction.
   */
  public long millis() {
    long now = startMillis + (System.nanoTime() - startNanos) / 1_000_000;
    return now % 1000 == 0 ? now + 1 : now;
  }

  /** The broker's time as far as it is known, to compare with a Unix time. */
  public long correctedMillis() {
    return corrected(millis());
  }

  long corrected(long stamp) {
    return stamp + offset;
  }

  boolean isLearned() {
    return learned;
  }

  /** Whether the clock has jumped since the last reading. The steady time may have stood still. */
  synchronized boolean wasStepped() {
    return Math.abs(wall.millis() - millis() - wallOffset) > ROUGH_MILLIS;
  }

  /**
   * Takes the broker's time at some moment between {@code sent} and now.
   *
   * @return false if another reading is likely to do much better
   */
  synchronized boolean learn(long sent, long brokerTime) {
    long now = millis();
    wallOffset = wall.millis() - now;
    long error = moveInto(brokerTime - now, brokerTime - sent);
    learned = true;
    boolean off = Math.abs(wallOffset - offset) > WORTH_A_WARNING_MILLIS;
    if (off && !warned) {
      LOG.warn(
          "the clock of {} is {} s off Kafka's, so its events get Kafka's time",
          source,
          Math.round((wallOffset - offset) / 1000.0));
    }
    warned = off;
    return error < ROUGH_MILLIS && now - sent < ROUGH_MILLIS;
  }

  /** Follows the writer's own clock, unless the broker's time has been learned. */
  synchronized void learnNothing() {
    wallOffset = wall.millis() - millis();
    if (!learned) {
      moveInto(wallOffset, wallOffset);
    }
  }

  private long moveInto(long least, long most) {
    long nearest = Math.max(least, Math.min(most, offset));
    long error = Math.abs(nearest - offset);
    if (error > TOLERANCE_MILLIS) {
      offset = nearest;
    }
    return error;
  }

  /** Passes on what the journal is to hold for an event. */
  void correct(Event event, Consumer<Event> journal) {
    long by = offset;
    Event corrected = by == 0 ? event : shift(event, by);
    journal.accept(corrected);
    if (!learned && corrected instanceof Command.Touch touch) {
      // Its deadline may be any time too late, so no older copy of the item can be trusted. After
      // an update, a restore leaves the key out and the vault copies it anew.
      journal.accept(
          new Command.Update(
              touch.key(),
              touch.server(),
              touch.certain() ? touch.deadline() : Deadline.PAST,
              KeyEvent.UNKNOWN_SIZE,
              touch.certain(),
              Command.UNANNOUNCED,
              touch.time(),
              touch.source()));
    }
  }

  private static Event shift(Event event, long by) {
    long time = event.time() + by;
    String source = event.source();
    if (event instanceof Command.Set e) {
      Deadline deadline = shift(e.deadline(), by);
      return new Command.Set(
          e.key(), e.server(), deadline, e.size(), e.certain(), e.intent(), time, source);
    }
    if (event instanceof Command.Update e) {
      Deadline deadline = shift(e.deadline(), by);
      return new Command.Update(
          e.key(), e.server(), deadline, e.size(), e.certain(), e.intent(), time, source);
    }
    if (event instanceof Command.Touch e) {
      Deadline deadline = shift(e.deadline(), by);
      return new Command.Touch(e.key(), e.server(), deadline, e.certain(), time, source);
    }
    if (event instanceof Command.Delete e) {
      return new Command.Delete(e.key(), e.server(), e.certain(), e.intent(), time, source);
    }
    if (event instanceof Intent.Announced e) {
      return new Intent.Announced(e.id(), e.key(), e.server(), time, source);
    }
    if (event instanceof Intent.Withdrawn e) {
      return new Intent.Withdrawn(e.id(), e.key(), e.server(), time, source);
    }
    if (event instanceof Observation.Restored e) {
      Deadline deadline = shift(e.deadline(), by);
      return new Observation.Restored(
          e.key(), e.server(), deadline, e.size(), e.run(), e.cas(), time, source);
    }
    if (event instanceof Marker.Flush e) {
      return new Marker.Flush(e.server(), e.due() + by, time, source);
    }
    if (event instanceof Marker.Gap e) {
      return new Marker.Gap(e.reason(), e.keys(), e.events(), e.since() + by, time, source);
    }
    // Writers make no other kind, and one must not hold up the events behind it.
    return event;
  }

  private static Deadline shift(Deadline deadline, long by) {
    boolean fixed = deadline.isNever() || deadline.epochMillis() % 1000 == 0;
    return fixed ? deadline : new Deadline(deadline.epochMillis() + by);
  }
}
