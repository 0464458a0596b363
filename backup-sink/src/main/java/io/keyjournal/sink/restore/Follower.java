package io.keyjournal.sink.restore;

import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.wire.ServerPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Follows the journal on a thread of its own while items are added, and for a while after. */
final class Follower implements AutoCloseable {
  /** How often to make sure that silence means a quiet journal, and not a dead broker. */
  private static final Duration PROBE = Duration.ofSeconds(2);

  /** Kafka stopped answering while items were being added. */
  static final class LostJournalException extends UnavailableException {
    private static final long serialVersionUID = 1;

    LostJournalException(KeyJournalException cause) {
      super(
          "the restore lost the journal, so run it again to take back what was deleted meanwhile: "
              + cause.getMessage(),
          cause);
    }
  }

  private final List<Witness> witnesses;
  private final ServerPool targets;
  private final CompletableFuture<Void> following;
  private final CompletableFuture<Void> stop = new CompletableFuture<>();
  private final Supplier<Duration> linger;

  /** The linger, asked for on closing, is how long events may still be on their way to Kafka. */
  Follower(List<Witness> witnesses, ServerPool targets, Supplier<Duration> linger) {
    this.witnesses = witnesses;
    this.targets = targets;
    this.linger = linger;
    following =
        CompletableFuture.runAsync(this::follow, work -> Threads.start("restore-follower", work));
  }

  boolean hasFailed() {
    return following.isDone();
  }

  private void follow() {
    try (TargetConnections connections = new TargetConnections(targets)) {
      long probedAt = System.nanoTime();
      while (!stop.isDone()) {
        witnesses.forEach(witness -> witness.poll(connections));
        if (System.nanoTime() - probedAt > PROBE.toNanos()) {
          witnesses.forEach(witness -> witness.drain(connections));
          probedAt = System.nanoTime();
        }
        connections.await();
      }
      witnesses.forEach(witness -> witness.drain(connections));
    }
  }

  /** Sees the following through however the restore ends: what was added may yet be superseded. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It returns the future itself.
  public void close() {
    stop.completeOnTimeout(null, linger.get().toMillis(), TimeUnit.MILLISECONDS);
    try {
      following.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof KeyJournalException cause) {
        throw new LostJournalException(cause);
      }
      throw e;
    }
  }
}
