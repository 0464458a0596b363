package io.keyjournal.index;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that a thread of its own repeats until it is closed, whatever fails. */
public final class Chore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Chore.class);

  private final Thread thread;
  private volatile boolean closed;

  /** Starts at once. */
  public Chore(String name, Duration pause, Runnable work) {
    this(name, pause, work, () -> {});
  }

  /** The thread runs {@code last} as it ends. */
  public Chore(String name, Duration pause, Runnable work, Runnable last) {
    thread =
        Threads.start(
            name,
            () -> {
              repeat(name, pause, work);
              last.run();
            });
  }

  private void repeat(String name, Duration pause, Runnable work) {
    String lastFailure = "";
    while (!closed) {
      try {
        work.run();
        lastFailure = "";
      } catch (UnavailableException | CancelledException passing) {
        LOG.debug("{}: {}", name, passing.getMessage());
      } catch (RuntimeException e) {
        String failure = Causes.describe(e);
        if (!closed && !failure.equals(lastFailure)) {
          LOG.warn("{}: {}", name, failure);
        }
        lastFailure = failure;
      }
      try {
        Thread.sleep(pause.toMillis());
      } catch (InterruptedException closing) {
        return;
      }
    }
  }

  /** Does not wait for the work to end. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
