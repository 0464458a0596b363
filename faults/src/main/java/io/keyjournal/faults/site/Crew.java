package io.keyjournal.faults.site;

import io.keyjournal.core.operation.CancelledException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Threads that each repeat a step until they are stopped. A step's failure comes out on closing.
 */
public final class Crew implements AutoCloseable {
  private final List<CompletableFuture<Void>> members = new ArrayList<>();
  private final CountDownLatch stop = new CountDownLatch(1);

  /** Repeats a step, with a pause of so many milliseconds before each. */
  public void repeat(LongSupplier pause, Runnable step) {
    members.add(CompletableFuture.runAsync(() -> loop(pause, step), Crew::inThread));
  }

  /** Runs work on a thread that does not keep the process alive. */
  public static void inThread(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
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

  @Override
  public void close() {
    stop.countDown();
    Wait.until("every step ends", () -> members.stream().allMatch(CompletableFuture::isDone));
    members.forEach(CompletableFuture::join);
  }
}
