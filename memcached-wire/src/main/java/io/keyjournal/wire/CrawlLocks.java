package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Progress;
import java.util.HashSet;
import java.util.Set;

/**
 * Lets this process crawl each server once at a time, and holds its exit until every crawl has been
 * read to its end: hanging up in mid-crawl can corrupt a server's memory.
 */
final class CrawlLocks {
  static final CrawlLocks OF_PROCESS = new CrawlLocks();

  private static final long CANCEL_CHECK_MILLIS = 100;

  private final Set<Server> taken = new HashSet<>();
  private boolean exiting;

  private CrawlLocks() {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(this::finish, "keyjournal-crawl-exit"));
    } catch (IllegalStateException alreadyExiting) {
      exiting = true;
    }
  }

  synchronized void take(Server server, Progress progress) {
    try {
      while (taken.contains(server)) {
        progress.stopIfCancelled();
        wait(CANCEL_CHECK_MILLIS);
      }
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
    stopIfExiting();
    taken.add(server);
  }

  synchronized void stopIfExiting() {
    if (exiting) {
      throw new CancelledException();
    }
  }

  synchronized void release(Server server) {
    taken.remove(server);
    notifyAll();
  }

  private synchronized void finish() {
    exiting = true;
    try {
      while (!taken.isEmpty()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
