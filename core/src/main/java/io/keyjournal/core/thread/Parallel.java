package io.keyjournal.core.thread;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Progress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task for each of many inputs, on a bounded number of threads. The first failure stops the
 * other tasks, and is thrown only once all have ended, so that the caller can free what they
 * shared.
 */
public final class Parallel {
  private static final int MAX_THREADS = 64;

  /** Every operation may run so many bulk tasks, so that none waits for another to end. */
  private static final int OWN_BULK_TASKS = 2;

  /** Further ones share a sixth of the heap, at up to 20 MiB of buffers each. */
  private static final int SHARED_BULK_TASKS =
      (int) Math.min(MAX_THREADS - OWN_BULK_TASKS, Runtime.getRuntime().maxMemory() / (120 << 20));

  private static final Semaphore SHARED_ROOM = new Semaphore(SHARED_BULK_TASKS);

  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final ExecutorService threads;
  private final boolean interrupts;

  private Parallel(int width, boolean interrupts) {
    threads = Executors.newFixedThreadPool(width, Threads.daemons("parallel"));
    this.interrupts = interrupts;
  }

  /** The results, in the order of the inputs. Tasks are stopped by an interrupt. */
  public static <S, T> List<T> map(Collection<S> inputs, Function<S, T> task) {
    List<CompletableFuture<T>> results = new ArrayList<>();
    List<Runnable> tasks = new ArrayList<>();
    for (S input : inputs) {
      CompletableFuture<T> result = new CompletableFuture<>();
      results.add(result);
      tasks.add(() -> result.complete(task.apply(input)));
    }
    new Parallel(MAX_THREADS, true).run(tasks, Runnable::run);
    return results.stream().map(CompletableFuture::join).toList();
  }

  /** As {@link #map}, for tasks without a result. */
  public static <S> void forEach(Collection<S> inputs, Consumer<S> task) {
    new Parallel(MAX_THREADS, true).run(inputs, task);
  }

  /**
   * Runs bulk work, as much at once as the heap has room for. Tasks are stopped through their
   * {@link Progress} and never interrupted, so each can learn what became of its last writes.
   */
  public static <S> void forEach(
      Collection<S> inputs, Progress progress, BiConsumer<S, Progress> task) {
    Semaphore own = new Semaphore(OWN_BULK_TASKS);
    Parallel parallel = new Parallel(OWN_BULK_TASKS + SHARED_BULK_TASKS, false);
    Progress shared = progress.stoppingWhen(() -> parallel.failure.get() != null);
    parallel.run(
        inputs,
        input -> {
          Semaphore room = awaitRoom(own, shared);
          try {
            task.accept(input, shared);
          } finally {
            room.release();
          }
        });
  }

  private static Semaphore awaitRoom(Semaphore own, Progress progress) {
    while (true) {
      progress.stopIfCancelled();
      if (own.tryAcquire()) {
        return own;
      }
      if (SHARED_ROOM.tryAcquire()) {
        return SHARED_ROOM;
      }
      Threads.sleep(10);
    }
  }

  private <S> void run(Collection<S> inputs, Consumer<S> task) {
    synchronized (this) {
      inputs.forEach(input -> threads.execute(() -> attempt(() -> task.accept(input))));
      threads.shutdown();
    }
    awaitAll();
    if (failure.get() instanceof Error error) {
      throw error;
    }
    if (failure.get() instanceof RuntimeException exception) {
      throw exception;
    }
  }

  private void attempt(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  /** Waits until every task is handed in, since stopped threads would refuse the rest. */
  private synchronized void fail(Throwable cause) {
    if (failure.compareAndSet(null, cause) && interrupts) {
      threads.shutdownNow();
    }
  }

  private void awaitAll() {
    boolean interrupted = false;
    while (!threads.isTerminated()) {
      try {
        threads.awaitTermination(1, TimeUnit.MINUTES);
      } catch (InterruptedException e) {
        interrupted = true;
        fail(new CancelledException());
      }
    }
    if (interrupted) {
      throw CancelledException.interrupted();
    }
  }
}
