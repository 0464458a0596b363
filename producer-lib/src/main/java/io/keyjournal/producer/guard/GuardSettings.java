package io.keyjournal.producer.guard;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Pool;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/**
 * What is guarded, and where the vault is.
 *
 * @param token empty for none
 * @param timeout how long a write may wait for Kafka, and a miss for the sink
 * @param writeThrough whether a write goes ahead when Kafka does not answer
 */
public record GuardSettings(
    Pool pool,
    List<Glob> patterns,
    URI sink,
    String token,
    Duration timeout,
    boolean writeThrough) {

  public GuardSettings {
    patterns = List.copyOf(patterns);
  }

  /** Leaves out the token. */
  @Override
  public String toString() {
    return patterns + " at " + sink;
  }
}
