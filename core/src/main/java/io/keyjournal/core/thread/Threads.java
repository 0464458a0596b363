package io.keyjournal.core.thread;

import io.keyjournal.core.operation.CancelledException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Background threads that never keep a process alive, and the pauses between their steps. */
public final class Threads {
  private Threads() {}

  /** Makes threads called {@code keyjournal-NAME}. */
  public static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, "keyjournal-" + name);
      thread.setDaemon(true);
      return thread;
    };
  }

  public static Thread start(String name, Runnable work) {
    Thread thread = daemons(name).newThread(work);
    thread.start();
    return thread;
  }

  /** Starts work on a thread of its own, for {@link #result}. */
  public static <T> CompletableFuture<T> call(String name, Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> start(name, task));
  }

  /** Waits for work, and throws what it threw. An interrupt cancels the operation. */
  public static <T> T result(Future<T> work) {
    return result(work, () -> {});
  }

  /** The check runs ten times a second meanwhile, and may throw to end the wait. */
  public static <T> T result(Future<T> work, Runnable check) {
    while (true) {
      try {
        return work.get(100, TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
        check.run();
      } catch (InterruptedException e) {
        throw CancelledException.interrupted();
      } catch (ExecutionException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
      }
    }
  }

  /** Sleeps, unless the time is negative. An interrupt cancels the operation. */
  public static void sleep(long millis) {
    try {
      Thread.sleep(Math.max(0, millis));
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /**
   * Waits for a thread that was asked to stop, and interrupts it once patience runs out.
   *
   * @return whether it has stopped
   */
  public static boolean await(Thread thread, Duration patience) {
    try {
      thread.join(Math.max(1, patience.toMillis()));
      thread.interrupt();
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }
}
