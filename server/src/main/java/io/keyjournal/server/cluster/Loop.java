package io.keyjournal.server.cluster;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a step on a thread of its own. A failure is logged once, and the step is tried again. */
public final class Loop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

  private final Semaphore wakeUps = new Semaphore(0);
  private final Thread thread;
  private volatile boolean closed;

  public Loop(String name, Duration pause, Runnable step) {
    thread = Threads.start(name, () -> repeat(name, pause, step));
  }

  private void repeat(String name, Duration pause, Runnable step) {
    String trouble = null;
    while (!closed) {
      try {
        step.run();
        trouble = null;
      } catch (RuntimeException e) {
        String cause = Causes.describe(e);
        if (!closed && !cause.equals(trouble)) {
          LOG.warn("{}: {}", name, cause);
        }
        trouble = cause;
      }
      try {
        if (wakeUps.tryAcquire(
            (trouble == null ? pause : AFTER_FAILURE).toMillis(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  /** Cuts the pause short. */
  public void wake() {
    wakeUps.release();
  }

  @Override
  public void close() {
    closed = true;
    wake();
    if (!Threads.await(thread, Duration.ofMillis(500))) {
      LOG.warn("the thread {} did not stop", thread.getName());
    }
  }
}
