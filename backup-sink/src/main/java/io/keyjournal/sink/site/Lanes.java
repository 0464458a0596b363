package io.keyjournal.sink.site;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Threads;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one task for each server's share of the work, as many at once as the heap has room for. */
public final class Lanes {
  /** A lane's buffers take up to 20 MiB, and key tables take a quarter of the heap. */
  private static final long HEAP_FOR_EACH = 30L << 20;

  private static final int WIDTH =
      (int) Math.max(2, Math.min(64, Runtime.getRuntime().maxMemory() / HEAP_FOR_EACH));

  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  private Lanes() {}

  /**
   * The first failure cancels the other tasks through their {@link Progress}. It is thrown only
   * once all have ended, so that the caller can free what they shared.
   */
  public static <T> void run(
      Collection<T> shares, Progress progress, BiConsumer<T, Progress> task) {
    Lanes lanes = new Lanes();
    Progress shared = stoppingWhen(() -> lanes.failure.get() != null, progress);
    ExecutorService threads = Executors.newFixedThreadPool(WIDTH, Threads.daemons("lane"));
    for (T share : shares) {
      threads.execute(
          () -> {
            try {
              shared.stopIfCancelled();
              task.accept(share, shared);
            } catch (RuntimeException | Error e) {
              lanes.failure.compareAndSet(null, e);
            }
          });
    }
    threads.shutdown();
    lanes.await(threads);
  }

  private void await(ExecutorService threads) {
    boolean interrupted = false;
    while (!threads.isTerminated()) {
      try {
        threads.awaitTermination(1, TimeUnit.MINUTES);
      } catch (InterruptedException e) {
        interrupted = true;
        failure.compareAndSet(null, new CancelledException());
      }
    }
    if (interrupted) {
      throw CancelledException.interrupted();
    }
    if (failure.get() instanceof Error error) {
      throw error;
    }
    if (failure.get() instanceof RuntimeException exception) {
      throw exception;
    }
  }

  /** The same listener, with one more reason to stop. */
  public static Progress stoppingWhen(BooleanSupplier reason, Progress progress) {
    return new Progress() {
      @Override
      public void phase(String name, long total) {
        progress.phase(name, total);
      }

      @Override
      public void advance(long steps) {
        progress.advance(steps);
      }

      @Override
      public boolean isCancelled() {
        return reason.getAsBoolean() || progress.isCancelled();
      }
    };
  }
}
