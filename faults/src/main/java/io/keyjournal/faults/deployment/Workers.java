package io.keyjournal.faults.deployment;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.thread.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Threads that each repeat a step until they are stopped. A step's failure comes out on closing.
 */
public final class Workers implements AutoCloseable {
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private final CountDownLatch stop = new CountDownLatch(1);

  /** Repeats a step, with a pause of so many milliseconds before each. */
  public void repeat(LongSupplier pause, Runnable step) {
    threads.add(
        CompletableFuture.runAsync(() -> loop(pause, step), work -> Threads.start("load", work)));
  }

  private void loop(LongSupplier pause, Runnable step) {
    try {
      while (!stop.await(pause.getAsLong(), TimeUnit.MILLISECONDS)) {
        step.run();
      }
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /** Throws what a step has thrown, if one has. */
  public void requireRunning() {
    threads.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
  }

  @Override
  public void close() {
    stop.countDown();
    Wait.until("every step ends", () -> threads.stream().allMatch(CompletableFuture::isDone));
    threads.forEach(CompletableFuture::join);
  }
}
