package io.keyjournal.producer.send;

import io.keyjournal.core.Deadline;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Journals flushes: each once it is answered, and a delayed one again once it is due. */
public final class Flushes {
  private final Outbox outbox;
  private final Optional<Duration> guardTimeout;
  private final AtomicInteger notYetDue = new AtomicInteger();

  /** With a guard, the timeout is how long a flush may wait for Kafka. */
  public Flushes(Outbox outbox, Optional<Duration> guardTimeout) {
    this.outbox = outbox;
    this.guardTimeout = guardTimeout;
  }

  void journal(String server, int delay) {
    long now = System.currentTimeMillis();
    long due = delay <= 0 ? now : Math.max(now, Deadline.ofTtl(delay, now).epochMillis());
    outbox.post(new Marker.Flush(server, due, now, outbox.source()));
    if (due > now) {
      notYetDue.incrementAndGet();
      CompletableFuture.delayedExecutor(due - now, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                journal(server, 0);
                notYetDue.decrementAndGet();
              });
    }
  }

  void journalUnanswered() {
    outbox.declareGap("a flush_all got no answer");
  }

  /**
   * Until Kafka has a flush, the vault still serves what it removed, and other apps may put that
   * back. So with a guard the flush is repeated once Kafka has it.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Either way one of the two runs.
  void onceRepairsHaveStopped(Runnable repeat, Runnable otherwise) {
    if (guardTimeout.isEmpty()) {
      otherwise.run();
      return;
    }
    outbox
        .delivery()
        .copy()
        .orTimeout(guardTimeout.get().toNanos(), TimeUnit.NANOSECONDS)
        .whenComplete((delivered, late) -> (late == null ? repeat : otherwise).run());
  }

  /** Owns up to the delayed flushes that will not be journaled when due. */
  public void abandon() {
    if (notYetDue.get() > 0) {
      outbox.declareGap("the app closed before a delayed flush_all was due");
    }
  }
}
