package io.keyjournal.journal;

import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Asks Kafka where the journal ends, one request at a time for all who want to know. */
public final class JournalEnd implements AutoCloseable {
  private final Journal journal;
  private final ExecutorService asker =
      Executors.newSingleThreadExecutor(Threads.daemons("journal-end"));
  private @Nullable CompletableFuture<Fence> notYetAsked;

  /** Since when Kafka has been asked without a break, and has not answered. */
  private OptionalLong waitingSince = OptionalLong.empty();

  public JournalEnd(Journal journal) {
    this.journal = journal;
  }

  /** The end at some moment after this call: a request that is already out is never shared. */
  public synchronized CompletableFuture<Fence> next() {
    if (asker.isShutdown()) {
      throw new UnavailableException("the journal has been closed");
    }
    if (notYetAsked == null) {
      notYetAsked = CompletableFuture.supplyAsync(this::ask, asker);
    }
    return notYetAsked;
  }

  public synchronized boolean hasBeenSilentFor(Duration limit) {
    return waitingSince.isPresent()
        && System.nanoTime() - waitingSince.getAsLong() > limit.toNanos();
  }

  private Fence ask() {
    asking();
    boolean answered = false;
    try {
      Fence end = journal.end();
      answered = true;
      return end;
    } finally {
      asked(answered);
    }
  }

  private synchronized void asking() {
    notYetAsked = null;
    waitingSince = OptionalLong.of(waitingSince.orElseGet(System::nanoTime));
  }

  private synchronized void asked(boolean answered) {
    if (answered || notYetAsked == null) {
      waitingSince = OptionalLong.empty();
    }
  }

  @Override
  public synchronized void close() {
    asker.shutdownNow();
  }
}
