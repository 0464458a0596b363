package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.JournalReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** The owner's loop: applies the journal as it grows, and in between lets time pass. */
final class Follower {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long LONGEST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** A moment, and a place in the journal that lies past every event before that moment. */
  private record Horizon(long moment, CompletableFuture<Fence> end) {}

  private final Wiring wiring;
  private final Writer writer;
  private Horizon horizon;
  private Horizon probe;
  private long roundAt = System.nanoTime();
  private boolean aging = true;

  Follower(Wiring wiring, Writer writer) {
    this.wiring = wiring;
    this.writer = writer;
    probe = newHorizon();
    horizon = probe;
  }

  private Horizon newHorizon() {
    return new Horizon(wiring.clock().millis(), wiring.end().next());
  }

  /** Returns only if the topic is no longer the one of the checkpoint. */
  void run() {
    Predicate<Key> scope = wiring.config().guarded()::matches;
    writer.commit(Step::hasten);
    try (JournalReader reader = wiring.journal().read(writer.checkpoint().position())) {
      while (endOf(probe).map(writer.checkpoint()::isInTopicOf).orElse(true)) {
        // Apps reconnect within seconds, and must not find a stale copy there.
        aging |= writer.hastenIfServerReturned();
        boolean busy = aging && isReached(horizon);
        List<Step.Delivery> deliveries = Writer.poll(reader, busy ? Duration.ZERO : POLL, scope);
        if (!reader.position().equals(writer.checkpoint().position())) {
          long startedAt = System.nanoTime();
          writer.apply(deliveries, scope, reader.position());
          rest(System.nanoTime() - startedAt);
        }
        if (busy) {
          writer.commit(this::age);
        }
        if (System.nanoTime() - roundAt > ROUND_NANOS) {
          nextRound();
        }
      }
    }
  }

  /**
   * Lets events gather for as long as the last commit took. Fewer and larger commits cost less, and
   * an intent whose outcome comes in the same one is never stored.
   */
  private static void rest(long workedNanos) {
    LockSupport.parkNanos(Math.min(workedNanos, LONGEST_REST_NANOS));
  }

  private Checkpoint age(Step step) throws SQLException {
    aging = step.age(horizon.moment);
    return step.checkpoint();
  }

  /** A horizon stays until it is reached, however far the vault lags; the probe is always new. */
  private void nextRound() {
    endOf(probe).ifPresent(end -> wiring.pulse().measured(writer.checkpoint(), end));
    if (probe.end.isDone() && endOf(probe).map(writer.checkpoint()::isInTopicOf).orElse(true)) {
      probe = newHorizon();
    }
    if (!aging || horizon.end.isCompletedExceptionally()) {
      horizon = probe;
      aging = true;
    } else {
      // Other nodes must see that the owner lives, even while Kafka is silent.
      writer.commit(Step::checkpoint);
    }
    roundAt = System.nanoTime();
  }

  private boolean isReached(Horizon target) {
    Checkpoint checkpoint = writer.checkpoint();
    return endOf(target)
        .filter(end -> checkpoint.isInTopicOf(end) && checkpoint.position().distanceTo(end) == 0)
        .isPresent();
  }

  private static Optional<Fence> endOf(Horizon horizon) {
    return horizon.end.isDone() && !horizon.end.isCompletedExceptionally()
        ? Optional.of(horizon.end.join())
        : Optional.empty();
  }
}
