package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyjournal.core.Deadline;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Journals flushes: each once it is answered, and a delayed one again once it is due. */
public final class FlushRecorder {
  /** memcached's clock is coarse, so a flush may strike two seconds early. */
  private static final int LONGEST_SUDDEN_DELAY = 2;

  private final Outbox outbox;
  private final Optional<Duration> guardTimeout;
  private final AtomicInteger notYetDue = new AtomicInteger();

  FlushRecorder(Outbox outbox, Optional<Duration> guardTimeout) {
    this.outbox = outbox;
    this.guardTimeout = guardTimeout;
  }

  /**
   * Journals a flush that a server accepted. Also call it for each server that a flush of the whole
   * pool could not reach, since the client meant those keys to go too.
   */
  public void record(String server, int delay, String source) {
    long now = outbox.clock().millis();
    long actual = outbox.clock().correctedMillis();
    long due =
        delay <= 0 ? now : now + Math.max(0, Deadline.ofTtl(delay, actual).epochMillis() - actual);
    outbox.post(new Marker.Flush(server, due, now, source));
    if (due > now) {
      notYetDue.incrementAndGet();
      CompletableFuture.delayedExecutor(due - now, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                record(server, 0, source);
                notYetDue.decrementAndGet();
              });
    }
  }

  /**
   * Call it before sending a flush that may strike at once and cannot be repeated, and send when it
   * is done. The vault then withholds those servers' values, so that no repair outlives the flush.
   */
  public CompletableFuture<Boolean> announce(
      List<String> servers, int delay, boolean noreply, String source) {
    boolean isRepeated = !noreply && delay <= 0;
    if (guardTimeout.isEmpty() || isRepeated || delay > LONGEST_SUDDEN_DELAY) {
      return completedFuture(false);
    }
    long now = outbox.clock().millis();
    servers.forEach(server -> outbox.post(new Marker.Flush(server, now + 1, now, source)));
    return outbox.guardedDeliveredWithin(guardTimeout.get());
  }

  public void recordUnanswered() {
    outbox.declareGap("a flush_all got no answer");
  }

  /**
   * Whether to send a recorded flush once more before its client hears of it. Until Kafka has a
   * flush, the vault still serves what it removed, and other writers may put that back. Ask only
   * while the client waits, as the second flush would take its later writes too.
   */
  public CompletableFuture<Boolean> mustRepeat(int delay) {
    return guardTimeout.isEmpty() || delay > 0
        ? completedFuture(false)
        : outbox.guardedDeliveredWithin(guardTimeout.get());
  }

  /** Owns up to the delayed flushes that will not be journaled when due. */
  public void abandon() {
    if (notYetDue.get() > 0) {
      outbox.declareGap("the app closed before a delayed flush_all was due");
    }
  }
}
