package io.keyjournal.replication.mirror;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far the standbys are behind the journal. Thread-safe. */
final class Lag {
  private volatile long levelAtNanos = System.nanoTime();
  private volatile long events;
  private volatile @Nullable String kafkaProblem;

  /** Says that the standbys hold everything that was journaled before this moment. */
  void levelAt(long nanoTime) {
    levelAtNanos = nanoTime;
  }

  void behindBy(long count) {
    events = count;
  }

  void kafkaProblem(@Nullable String problem) {
    kafkaProblem = problem;
  }

  Duration time() {
    return Duration.ofNanos(System.nanoTime() - levelAtNanos);
  }

  long events() {
    return events;
  }

  Optional<String> kafkaProblem() {
    return Optional.ofNullable(kafkaProblem);
  }
}
