package io.keyjournal.producer.adapter;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The commands whose reply no caller is sure to wait for, so that none goes unjournaled. */
final class UnawaitedCommands {
  private final Queue<ObservedCommand> commands = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  void add(ObservedCommand command) {
    commands.add(command);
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
    for (ObservedCommand oldest; (oldest = commands.peek()) != null && oldest.isAnswered(); ) {
      commands.remove();
      count.decrementAndGet();
    }
  }

  /** Journals those that are lost or overdue as of unknown outcome, and forgets the finished. */
  synchronized void sweep(long overdueMillis) {
    long overdue = TimeUnit.MILLISECONDS.toNanos(overdueMillis);
    commands.removeIf(
        command -> {
          boolean lost = command.isLost();
          if (lost || command.ageNanos() >= overdue) {
            command.reportUnanswered();
          }
          boolean finished = lost || command.isAnswered();
          if (finished) {
            count.decrementAndGet();
          }
          return finished;
        });
  }

  /** Waits for the replies to all that was sent so far, until a time on {@code nanoTime}. */
  void awaitReplies(long deadline) throws InterruptedException {
    for (ObservedCommand command : commands.toArray(ObservedCommand[]::new)) {
      while (!command.isAnswered() && !command.isLost() && deadline - System.nanoTime() > 0) {
        TimeUnit.MILLISECONDS.sleep(1);
      }
      command.reportUnanswered();
    }
  }
}
