package io.keyjournal.server.config;

import java.time.Duration;
import java.util.Optional;

/**
 * The settings of an index node.
 *
 * @param standbys how many other nodes keep a warm copy of each partition
 * @param memoryBytes the cap on RocksDB's memory
 * @param reconcileEvery empty if reconciling happens only on request
 */
public record IndexSettings(int standbys, long memoryBytes, Optional<Duration> reconcileEvery) {
  static IndexSettings read(Values values) {
    return new IndexSettings(
        values.integer(Setting.INDEX_STANDBYS, 0, 10),
        values.bytes(Setting.INDEX_MEMORY, 32),
        values.text(Setting.RECONCILE_EVERY).equalsIgnoreCase("never")
            ? Optional.empty()
            : Optional.of(
                values.duration(
                    Setting.RECONCILE_EVERY, Duration.ofSeconds(1), Duration.ofDays(365))));
  }
}
