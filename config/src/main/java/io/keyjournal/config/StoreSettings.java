package io.keyjournal.config;

import io.keyjournal.core.RetentionPolicy;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;

/**
 * Where snapshots go, and how long a service keeps them.
 *
 * @param location a directory, {@code s3://bucket/prefix} or a JDBC URL
 */
public record StoreSettings(
    Optional<Secret> location,
    Optional<URI> s3Endpoint,
    Optional<String> s3Region,
    Optional<RetentionPolicy> retention) {

  static StoreSettings read(Values values) {
    return new StoreSettings(
        values.optional(Setting.STORE).map(Values::withHome).map(Secret::new),
        Urls.read(values, Setting.S3_ENDPOINT),
        values.optional(Setting.S3_REGION),
        retention(values));
  }

  private static Optional<RetentionPolicy> retention(Values values) {
    boolean byCount = values.optional(Setting.RETENTION_KEEP_LAST).isPresent();
    boolean byAge = values.optional(Setting.RETENTION_KEEP_FOR).isPresent();
    if (!byCount && !byAge) {
      return Optional.empty();
    }
    return Optional.of(
        new RetentionPolicy(
            byCount ? values.integer(Setting.RETENTION_KEEP_LAST, 1, 1_000_000) : 1,
            byAge
                ? values.duration(
                    Setting.RETENTION_KEEP_FOR, Duration.ofSeconds(1), Duration.ofDays(36_500))
                : Duration.ZERO));
  }
}
