package io.keyjournal.server.cluster;

import io.keyjournal.journal.Journal;
import java.time.Duration;

/** Tells whether Kafka answers, without making a probe wait for it. */
public final class KafkaWatch implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Duration SILENCE = Duration.ofSeconds(6);

  private final Loop loop;
  private volatile long lastHeard = System.nanoTime();

  /** Start it just after Kafka has answered. */
  public KafkaWatch(Journal journal) {
    loop =
        new Loop(
            "kafka-watch",
            PAUSE,
            () -> {
              journal.end();
              lastHeard = System.nanoTime();
            });
  }

  public boolean isAnswering() {
    return System.nanoTime() - lastHeard < SILENCE.toNanos();
  }

  @Override
  public void close() {
    loop.close();
  }
}
