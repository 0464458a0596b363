package io.keyjournal.server.cluster;

import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.KafkaFailures;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Opens the consumers of the jobs topic. */
public final class Consumers {
  private Consumers() {}

  /** The given settings hold whatever the user's own say. */
  public static KafkaConsumer<String, byte[]> open(JournalConfig config, Map<String, ?> fixed) {
    Map<String, Object> properties = config.clientProperties(Map.of());
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.putAll(fixed);
    try {
      return new KafkaConsumer<>(properties, new StringDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw KafkaFailures.explain(config, e);
    }
  }
}
