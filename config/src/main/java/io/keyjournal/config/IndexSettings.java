package io.keyjournal.config;

import java.time.Duration;
import java.util.Optional;

/**
 * The settings of an index node.
 *
 * @param standbys how many other nodes keep a warm copy of each partition
 * @param memoryBytes the cap on RocksDB's memory
 * @param keepLost how long a lost key is listed
 * @param reconcileEvery empty if nothing is reconciled by the clock or at start
 */
public record IndexSettings(
    int standbys, long memoryBytes, Duration keepLost, Optional<Duration> reconcileEvery) {
  static IndexSettings read(Values values) {
    return new IndexSettings(
        values.integer(Setting.INDEX_STANDBYS, 0, 10),
        values.bytes(Setting.INDEX_MEMORY, 32),
        values.duration(Setting.INDEX_KEEP_LOST, Duration.ofSeconds(1), Duration.ofDays(3650)),
        values.text(Setting.RECONCILE_EVERY).equalsIgnoreCase("never")
            ? Optional.empty()
            : Optional.of(
                values.duration(
                    Setting.RECONCILE_EVERY, Duration.ofSeconds(1), Duration.ofDays(365))));
  }
}
