package io.keyjournal.server.jobs;

import io.keyjournal.api.ApiJson;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.KafkaFailures;
import io.keyjournal.journal.Topics.TopicSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The topic of jobs' events. It has one partition, so every node sees them in one order. */
public final class JobTopic implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobTopic.class);
  private static final Pattern KEY = Pattern.compile("v1/(.+)/(SUBMITTED|RUNNING|CANCELLED|ENDED)");

  /** Hears each event, or null when one is removed. */
  interface Handler {
    void accept(String job, JobEvent.Kind kind, @Nullable JobEvent event);
  }

  private final Journal journal;
  private final TopicPartition partition;
  private final KafkaProducer<String, byte[]> producer;
  private final KafkaConsumer<String, byte[]> consumer;

  JobTopic(Journal journal) {
    this.journal = journal;
    JournalConfig config = journal.config();
    partition = new TopicPartition(config.pool().kafkaName("jobs"), 0);
    Map<String, String> settings =
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            // Only closed segments are compacted, and a node reads the whole topic as it starts.
            TopicConfig.SEGMENT_BYTES_CONFIG,
            Integer.toString(4 << 20));
    journal.topics().ensure(new TopicSpec(partition.topic(), 1, settings));
    int timeout = (int) config.timeout().toMillis();
    Map<String, Object> properties = config.clientProperties(Map.of());
    properties.putAll(
        Map.of(
            ProducerConfig.ACKS_CONFIG, "all",
            ProducerConfig.LINGER_MS_CONFIG, 0,
            ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout,
            ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout,
            ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeout));
    producer = new KafkaProducer<>(properties, new StringSerializer(), new ByteArraySerializer());
    consumer = openConsumer(config, Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 500));
    consumer.assign(List.of(partition));
    // A group.id among the user's client settings would otherwise start it at that group's offset.
    consumer.seekToBeginning(List.of(partition));
  }

  /** A consumer for this topic. The given settings hold whatever the user's own say. */
  public static KafkaConsumer<String, byte[]> openConsumer(
      JournalConfig config, Map<String, ?> fixed) {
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

  String name() {
    return partition.topic();
  }

  /** Returns the offset after the event once Kafka has it. A null event removes the one before. */
  long write(String job, JobEvent.Kind kind, @Nullable JobEvent event) {
    ProducerRecord<String, byte[]> record =
        new ProducerRecord<>(
            name(), 0, "v1/" + job + "/" + kind, event == null ? null : ApiJson.bytes(event));
    try {
      return KafkaFailures.await(journal.config(), producer.send(record)).offset() + 1;
    } catch (KafkaException e) {
      throw KafkaFailures.explain(journal.config(), e);
    }
  }

  long end() {
    return KafkaFailures.await(
            journal.config(),
            journal
                .admin()
                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition))
        .offset();
  }

  /** Delivers the next events, and returns the offset after them if it has moved. One thread. */
  OptionalLong poll(Handler handler) {
    ConsumerRecords<String, byte[]> records = consumer.poll(Duration.ofMillis(200));
    for (ConsumerRecord<String, byte[]> record : records) {
      try {
        deliver(record, handler);
      } catch (KeyJournalException e) {
        LOG.warn("the record at offset {} of {} is unreadable", record.offset(), name());
      }
    }
    // Compaction leaves offsets that hold no record.
    return records.nextOffsets().values().stream().mapToLong(OffsetAndMetadata::offset).findFirst();
  }

  private static void deliver(ConsumerRecord<String, byte[]> record, Handler handler) {
    Matcher key = KEY.matcher(String.valueOf(record.key()));
    if (!key.matches()) {
      throw new KeyJournalException("not an event of version 1");
    }
    JobEvent.Kind kind = JobEvent.Kind.valueOf(key.group(2));
    handler.accept(
        key.group(1),
        kind,
        record.value() == null ? null : ApiJson.read(record.value(), kind.type));
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
