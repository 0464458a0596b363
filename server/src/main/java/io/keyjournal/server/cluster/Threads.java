package io.keyjournal.server.cluster;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service's background threads. */
public final class Threads {
  private static final Logger LOG = LoggerFactory.getLogger(Threads.class);

  private Threads() {}

  public static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, "keyjournal-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Waits for a thread that was asked to stop, and interrupts it if it takes too long. */
  public static void await(Thread thread, Duration patience) {
    try {
      thread.join(patience.toMillis());
      thread.interrupt();
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (thread.isAlive()) {
      LOG.warn("the thread {} did not stop", thread.getName());
    }
  }
}
