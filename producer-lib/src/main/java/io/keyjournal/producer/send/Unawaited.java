package io.keyjournal.producer.send;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The exchanges whose reply no caller is sure to wait for, so that none goes unjournaled. */
final class Unawaited {
  private final Queue<Exchange> exchanges = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  void add(Exchange exchange) {
    exchanges.add(exchange);
    count.incrementAndGet();
  }

  /** Whether this many still lack their reply. */
  boolean hasAtLeast(int limit) {
    if (count.get() >= limit) {
      forgetOldestAnswered();
    }
    return count.get() >= limit;
  }

  private synchronized void forgetOldestAnswered() {
    for (Exchange oldest; (oldest = exchanges.peek()) != null && oldest.isAnswered(); ) {
      exchanges.remove();
      count.decrementAndGet();
    }
  }

  /** Journals those that are lost or overdue as of unknown outcome, and forgets the finished. */
  synchronized void sweep(long overdueMillis) {
    long overdue = TimeUnit.MILLISECONDS.toNanos(overdueMillis);
    exchanges.removeIf(
        exchange -> {
          boolean lost = exchange.isLost();
          if (lost || exchange.ageNanos() >= overdue) {
            exchange.reportUnanswered();
          }
          boolean finished = lost || exchange.isAnswered();
          if (finished) {
            count.decrementAndGet();
          }
          return finished;
        });
  }

  /** Waits for the replies to all that was sent so far, until a time on {@code nanoTime}. */
  void awaitReplies(long deadline) throws InterruptedException {
    for (Exchange exchange : exchanges.toArray(Exchange[]::new)) {
      while (!exchange.isAnswered() && !exchange.isLost() && deadline - System.nanoTime() > 0) {
        TimeUnit.MILLISECONDS.sleep(1);
      }
      exchange.reportUnanswered();
    }
  }
}
