package io.keyjournal.journal.outbox;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The events that Kafka does not have yet. Posting never waits: an event that finds no room is
 * counted, and a gap follows the last one that did. Thread-safe.
 *
 * <p>Guarded keys have a lane of their own, so that no other key's events delay theirs. Each lane
 * keeps its order and declares gaps for its own keys. Only a flush is in order with both.
 */
public final class Outbox {
  private static final String FULL = "the library's buffer was full";

  /** Totals since the start, but for {@code buffered}. */
  public record Counts(long buffered, long delivered, long dropped, long gaps) {}

  /** Waits for a position in each lane. */
  private record Waiter(long plain, long guarded, CompletableFuture<Boolean> delivered) {}

  final Lane plain;
  final Lane guarded;
  final KeyFilter guardedKeys;
  private final int capacity;
  private final String source;
  private final WriterClock clock;
  private final Set<Waiter> waiters = new LinkedHashSet<>();
  private long acceptedAtLastFlush;
  private long dropped;

  /** Markers and the events of guarded keys have a quarter more room, which others cannot take. */
  public Outbox(int capacity, String source, KeyFilter guardedKeys, InstantSource wallClock) {
    this.guardedKeys = guardedKeys;
    this.capacity = capacity;
    this.source = source;
    clock = new WriterClock(wallClock, source);
    KeyFilter others = new KeyFilter(KeyFilter.ALL.match(), guardedKeys.match());
    plain = new Lane(new OpenGap(others, clock, source));
    guarded = new Lane(new OpenGap(guardedKeys, clock, source));
  }

  /** Who the events are from. */
  public String source() {
    return source;
  }

  /** Every time in a posted event must be from this clock. */
  public WriterClock clock() {
    return clock;
  }

  boolean guards() {
    return !guardedKeys.match().isEmpty();
  }

  private Lane laneOf(Key key) {
    return guardedKeys.matches(key) ? guarded : plain;
  }

  /** Buffers an event, or counts it into a gap. */
  public synchronized void post(Event event) {
    if (!offer(event)) {
      dropped++;
      if (event instanceof KeyEvent keyed) {
        declareGap(FULL, keyed.key());
      } else {
        declareGap(FULL);
      }
    }
  }

  /** Buffers an event if there is room. */
  public synchronized boolean offer(Event event) {
    Lane lane = event instanceof KeyEvent keyed ? laneOf(keyed.key()) : plain;
    long excess = buffered() - capacity;
    if (excess >= 0 && (excess >= capacity / 4 || (lane == plain && event instanceof KeyEvent))) {
      return false;
    }
    // The vault withholds a guarded value until it has the outcome.
    if (event instanceof Command.Delete || (lane == guarded && event instanceof Command)) {
      lane.addUrgent(event);
    } else if (event instanceof Marker flush) {
      addFlush(flush);
    } else {
      lane.add(event);
    }
    return true;
  }

  /** Posts a delete that no intent has announced. Until Kafka has it, it counts as a marker. */
  public synchronized void postUnannounced(Command.Delete delete) {
    post(delete);
    Lane lane = laneOf(delete.key());
    lane.acceptedAtLastMarker = lane.accepted;
  }

  private void addFlush(Marker flush) {
    if (guards()) {
      plain.keepBehind(guarded);
    }
    plain.addMarker(flush);
    acceptedAtLastFlush = plain.accepted;
    plain.hurry(acceptedAtLastFlush);
    if (guards()) {
      guarded.keepBehind(plain);
    }
  }

  /** Notes that the journal lacks one event of a key. */
  public synchronized void declareGap(String reason, Key key) {
    laneOf(key).gap.widen(reason, key);
  }

  /** Notes that the journal lacks one event, which may concern any key. */
  public synchronized void declareGap(String reason) {
    plain.gap.widen(reason);
    if (guards()) {
      guarded.gap.widen(reason);
    }
  }

  /** Whether Kafka gets everything posted so far, gaps included, within the limit. */
  public CompletableFuture<Boolean> allDeliveredWithin(Duration limit) {
    return within(limit, awaitAll());
  }

  /** The same for what concerns guarded keys. All who wait at one time share a request. */
  public CompletableFuture<Boolean> guardedDeliveredWithin(Duration limit) {
    return within(limit, awaitGuarded());
  }

  CompletableFuture<Boolean> allDelivered() {
    return awaitAll().delivered;
  }

  private synchronized Waiter awaitAll() {
    plain.closeGap();
    return await(plain.accepted);
  }

  private synchronized Waiter awaitGuarded() {
    return await(acceptedAtLastFlush);
  }

  private Waiter await(long plainPosition) {
    guarded.closeGap();
    Waiter waiter = new Waiter(plainPosition, guarded.accepted, new CompletableFuture<>());
    if (isServed(waiter)) {
      waiter.delivered.complete(true);
    } else {
      waiters.add(waiter);
      plain.hurry(waiter.plain);
      guarded.hurry(waiter.guarded);
    }
    return waiter;
  }

  private boolean isServed(Waiter waiter) {
    return waiter.plain <= plain.delivered && waiter.guarded <= guarded.delivered;
  }

  private CompletableFuture<Boolean> within(Duration limit, Waiter waiter) {
    return waiter
        .delivered
        .completeOnTimeout(false, TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS)
        .thenApply(inTime -> inTime || giveUp(waiter));
  }

  /** A long outage would otherwise collect a waiter for every call. */
  private synchronized boolean giveUp(Waiter late) {
    waiters.remove(late);
    return false;
  }

  /**
   * Whether readers of the journal have yet to learn of a flush, an unannounced delete, or a gap in
   * guarded keys.
   */
  public synchronized boolean owesMarker() {
    return guarded.gap.isOpen()
        || guarded.delivered < guarded.acceptedAtLastMarker
        || plain.delivered < acceptedAtLastFlush;
  }

  /** Whether Kafka has taken none of the events that guarded keys wait for, for this long. */
  public synchronized boolean isStalledFor(Duration time) {
    return guarded.isStalledFor(time)
        || (plain.delivered < acceptedAtLastFlush && plain.isStalledFor(time));
  }

  public synchronized Counts counts() {
    return new Counts(
        buffered(), plain.delivered + guarded.delivered, dropped, plain.gaps + guarded.gaps);
  }

  private long buffered() {
    return plain.accepted - plain.delivered + guarded.accepted - guarded.delivered;
  }

  /** Whether Kafka has every event, and word of every missing one. */
  synchronized boolean isEmpty() {
    return buffered() == 0 && !plain.gap.isOpen() && !guarded.gap.isOpen();
  }

  synchronized void wakeSender(Lane lane) {
    lane.wakeSender();
  }

  /**
   * Waits a moment for a lane's next events, and may find none. They keep their room until {@link
   * #acknowledge}.
   */
  List<Event> take(Lane lane) throws InterruptedException {
    long idleSince = System.nanoTime();
    while (true) {
      long nanos;
      synchronized (this) {
        nanos = lane.nanosUntilDue(idleSince);
        if (nanos <= 0) {
          return lane.take();
        }
      }
      lane.pause(nanos);
    }
  }

  void acknowledge(Lane lane, int events) {
    List<Waiter> served = new ArrayList<>();
    synchronized (this) {
      lane.acknowledge(events);
      (lane == plain ? guarded : plain).recheckBarriers();
      waiters.removeIf(waiter -> isServed(waiter) && served.add(waiter));
    }
    served.forEach(waiter -> waiter.delivered.complete(true));
  }
}
