package io.keyjournal.api;

import io.keyjournal.core.Glob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the sink guards.
 *
 * @param keys null while the vault cannot be counted
 * @param kafkaCluster the id of the Kafka that has the journal; null if unknown
 */
public record GuardStatus(
    String pool,
    List<Glob> match,
    List<Glob> exclude,
    @Nullable Keys keys,
    @Nullable String kafkaCluster) {
  /**
   * The matching keys.
   *
   * @param inVault those whose value is copied
   * @param pending those that are journaled and not copied yet
   * @param unprotected those that only crawls have seen
   */
  public record Keys(long inVault, long pending, long unprotected) {}
}
