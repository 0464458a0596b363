package io.keyjournal.server.config;

import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where snapshots go, and how long a service keeps them.
 *
 * @param location a directory, {@code s3://bucket/prefix} or a JDBC URL
 */
public record StoreSettings(
    Optional<Secret> location,
    Optional<URI> s3Endpoint,
    Optional<String> s3Region,
    OptionalInt keepLast,
    Optional<Duration> keepFor) {

  static StoreSettings read(Values values) {
    return new StoreSettings(
        values.secret(Setting.STORE),
        Urls.read(values, Setting.S3_ENDPOINT),
        values.optional(Setting.S3_REGION),
        values.optional(Setting.RETENTION_KEEP_LAST).isEmpty()
            ? OptionalInt.empty()
            : OptionalInt.of(values.integer(Setting.RETENTION_KEEP_LAST, 1, 1_000_000)),
        values.optional(Setting.RETENTION_KEEP_FOR).isEmpty()
            ? Optional.empty()
            : Optional.of(
                values.duration(
                    Setting.RETENTION_KEEP_FOR, Duration.ofSeconds(1), Duration.ofDays(36_500))));
  }
}
