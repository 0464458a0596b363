package io.keyjournal.faults.deployment;

import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waiting, with one generous limit. */
public final class Wait {
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private Wait() {}

  /** Asks until there is no complaint, or the limit has passed, and returns the last complaints. */
  public static <T> List<T> forNone(Supplier<List<T>> complaints) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        List<T> left = complaints.get();
        if (left.isEmpty() || System.nanoTime() - deadline > 0) {
          return left;
        }
      } catch (UnavailableException e) {
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
      }
      Threads.sleep(200);
    }
  }

  public static void until(String what, BooleanSupplier condition) {
    if (!forNone(() -> condition.getAsBoolean() ? List.<String>of() : List.of(what)).isEmpty()) {
      throw new KeyJournalException("gave up waiting until " + what);
    }
  }
}
