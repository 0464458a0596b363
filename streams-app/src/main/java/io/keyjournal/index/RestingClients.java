package io.keyjournal.index;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;

/**
 * Streams' usual clients, but for a consumer that rests while the journal is quiet. Short polls let
 * a partition apply the events that it holds back, and cost CPU time when there are none.
 */
final class RestingClients implements KafkaClientSupplier {
  private static final Duration QUIET_AFTER = Duration.ofSeconds(1);

  /** A record ends it at once, but a stop does not. */
  private static final Duration REST = Duration.ofSeconds(1);

  private static final Duration CLOSE_LIMIT = Duration.ofMillis(250);

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
    return new RestingConsumer(config);
  }

  @Override
  public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
    return getRestoreConsumer(config);
  }

  @Override
  public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public Admin getAdmin(Map<String, Object> config) {
    return Admin.create(config);
  }

  private static final class RestingConsumer extends KafkaConsumer<byte[], byte[]> {
    private long busyAt = System.nanoTime();

    RestingConsumer(Map<String, Object> config) {
      super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
      // Streams pauses a partition that it is restoring, and does not wait while it rebalances.
      if (timeout.isZero() || assignment().isEmpty() || !paused().isEmpty()) {
        busyAt = System.nanoTime();
      }
      boolean quiet = System.nanoTime() - busyAt > QUIET_AFTER.toNanos();
      ConsumerRecords<byte[], byte[]> records = super.poll(quiet ? REST : timeout);
      if (!records.isEmpty()) {
        busyAt = System.nanoTime();
      }
      return records;
    }

    /** Its farewell to the group goes out at once. The rest is a wait for the fetch that is out. */
    @Override
    public void close(CloseOptions options) {
      super.close(options.withTimeout(CLOSE_LIMIT));
    }
  }
}
