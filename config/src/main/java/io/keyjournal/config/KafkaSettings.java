package io.keyjournal.config;

import io.keyjournal.core.Pool;
import io.keyjournal.journal.JournalConfig;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * How to reach Kafka, and how to make the journal's topic should it not exist.
 *
 * @param brokers {@code host:port}, separated by commas
 * @param embeddedPort where the broker of {@code up} listens
 */
public record KafkaSettings(
    Optional<String> brokers,
    int embeddedPort,
    Duration timeout,
    int partitions,
    Duration retention,
    Map<String, String> client,
    Optional<URI> schemaRegistry) {

  static KafkaSettings read(Values values) {
    return new KafkaSettings(
        values.isGiven(Setting.KAFKA_BROKERS)
            ? values.parsed(
                Setting.KAFKA_BROKERS, text -> JournalConfig.of(text, Pool.DEFAULT).kafka())
            : Optional.empty(),
        values.integer(Setting.KAFKA_PORT, 1, 65_535),
        values.duration(Setting.KAFKA_TIMEOUT, Duration.ofSeconds(1), Duration.ofDays(1)),
        values.integer(Setting.KAFKA_PARTITIONS, 1, 1000),
        values.duration(Setting.KAFKA_RETENTION, Duration.ofMinutes(1), Duration.ofDays(3650)),
        values.map(Setting.KAFKA_CLIENT),
        Urls.read(values, Setting.SCHEMA_REGISTRY));
  }

  /** A pool's journal on the given brokers, with these settings. */
  public JournalConfig journal(String address, Pool pool) {
    JournalConfig journal =
        JournalConfig.of(address, pool).withClientSettings(client).withTimeout(timeout);
    return schemaRegistry.map(journal::withSchemaRegistry).orElse(journal);
  }

  /** Leaves out the client settings and the registry, which may hold passwords. */
  @Override
  public String toString() {
    return "Kafka at " + brokers.orElse("the embedded broker");
  }
}
