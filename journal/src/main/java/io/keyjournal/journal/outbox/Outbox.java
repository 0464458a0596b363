package io.keyjournal.journal.outbox;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The events that Kafka does not have yet, in order. Posting never waits: an event that finds no
 * room is counted, and a gap follows the last one that did. Thread-safe.
 */
public final class Outbox {
  /** Few, large requests cost the app and the broker least. Someone who waits cuts it short. */
  private static final long LINGER_MILLIS = 100;

  private static final int MAX_BATCH = 10_000;
  private static final String FULL = "the library's buffer was full";

  /** Totals since the start, but for {@code buffered}. */
  public record Counts(long buffered, long delivered, long dropped, long gaps) {}

  private record Waiter(long events, CompletableFuture<Boolean> delivered) {}

  private final int capacity;
  private final String source;
  private final KeyFilter guarded;
  private final Deque<Event> queue = new ArrayDeque<>();
  private final Deque<Waiter> waiters = new ArrayDeque<>();
  private OpenGap gap;
  private long accepted;
  private long delivered;
  private long acceptedAtLastMarker;
  private long acceptedAtLastWait;
  private long dropped;
  private long gaps;
  private long waitingSince;

  /** Markers and the events of guarded keys have a quarter more room, which others cannot take. */
  public Outbox(int capacity, String source, KeyFilter guarded) {
    this.guarded = guarded;
    this.capacity = capacity;
    this.source = source;
    gap = new OpenGap(guarded);
  }

  /** Who the events are from. */
  public String source() {
    return source;
  }

  /** Buffers an event, or counts it into a gap. */
  public synchronized void post(Event event) {
    if (!offer(event)) {
      dropped++;
      if (event instanceof KeyEvent keyed) {
        gap.widen(FULL, keyed.key());
      } else {
        gap.widen(FULL);
      }
    }
  }

  /** Buffers an event if there is room. */
  public synchronized boolean offer(Event event) {
    long excess = accepted - delivered - capacity;
    if (excess >= 0 && (excess >= capacity / 4 || !concernsVault(event))) {
      return false;
    }
    enqueue(event);
    return true;
  }

  private boolean concernsVault(Event event) {
    return !(event instanceof KeyEvent keyed) || guarded.matches(keyed.key());
  }

  /** Notes that the journal lacks one event, which may concern any key. */
  public synchronized void declareGap(String reason) {
    gap.widen(reason);
  }

  private void enqueue(Event event) {
    if (accepted == delivered) {
      waitingSince = System.nanoTime();
    }
    queue.add(event);
    accepted++;
    if (event instanceof Marker) {
      acceptedAtLastMarker = accepted;
    }
  }

  private void enqueueGap() {
    if (!gap.isOpen()) {
      return;
    }
    // One gap grows through a long outage, however often someone asks for delivery.
    if (queue.peekLast() instanceof Marker.Gap last) {
      queue.removeLast();
      gap.absorb(last);
      queue.add(gap.close(source));
    } else {
      gaps++;
      enqueue(gap.close(source));
    }
    gap = new OpenGap(guarded);
  }

  /** Whether Kafka gets everything posted so far, gaps included, within the limit. */
  public synchronized CompletableFuture<Boolean> deliveredWithin(Duration limit) {
    enqueueGap();
    if (delivered == accepted) {
      return CompletableFuture.completedFuture(true);
    }
    Waiter waiter = new Waiter(accepted, new CompletableFuture<>());
    waiters.add(waiter);
    acceptedAtLastWait = accepted;
    notifyAll();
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

  /** Whether readers of the journal have yet to learn of a flush or a gap. */
  public synchronized boolean owesMarker() {
    return gap.isOpen() || delivered < acceptedAtLastMarker;
  }

  /** Whether Kafka has taken none of the waiting events for this long. */
  public synchronized boolean isStalledFor(Duration time) {
    return delivered < accepted && System.nanoTime() - waitingSince >= time.toNanos();
  }

  public synchronized Counts counts() {
    return new Counts(accepted - delivered, delivered, dropped, gaps);
  }

  /** Waits for the next events. They keep their room until {@link #acknowledge}. */
  synchronized List<Event> take() throws InterruptedException {
    boolean lingered = false;
    while (acceptedAtLastWait <= delivered
        && queue.size() < MAX_BATCH
        && !(lingered && hasWork())) {
      wait(LINGER_MILLIS);
      lingered = true;
    }
    enqueueGap();
    List<Event> batch = new ArrayList<>(Math.min(queue.size(), MAX_BATCH));
    while (batch.size() < MAX_BATCH && !queue.isEmpty()) {
      batch.add(queue.remove());
    }
    return batch;
  }

  private boolean hasWork() {
    return !queue.isEmpty() || gap.isOpen();
  }

  void acknowledge(int events) {
    List<Waiter> served = new ArrayList<>();
    synchronized (this) {
      waitingSince = System.nanoTime();
      delivered += events;
      while (!waiters.isEmpty() && waiters.getFirst().events <= delivered) {
        served.add(waiters.remove());
      }
    }
    served.forEach(waiter -> waiter.delivered.complete(true));
  }
}
