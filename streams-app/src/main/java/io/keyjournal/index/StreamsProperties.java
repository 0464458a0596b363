package io.keyjournal.index;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;

/** The settings of the Kafka Streams client, and the directory that it works in. */
final class StreamsProperties {
  private StreamsProperties() {}

  static Properties of(IndexConfig config, Journal journal, String id, Fence end) {
    Properties properties = new Properties();
    properties.putAll(journal.config().clientProperties(defaults(journal, end.partitions())));
    properties.putAll(config.streamsSettings());
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, id);
    properties.put(StreamsConfig.APPLICATION_SERVER_CONFIG, config.address());
    // The default would skip a record that has no timestamp.
    properties.put(
        StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, WallclockTimestampExtractor.class);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    Path directory = PrivateFiles.directory(config.directory());
    Path state = PrivateFiles.directory(directory.resolve("streams"));
    properties.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    try {
      removeOtherApplications(state, StreamsClient.idPrefix(journal), id);
      // Under the same name, a node that was killed need not wait for its old session to end.
      properties.put(
          StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG),
          nodeId(directory.resolve("node-id")));
    } catch (IOException e) {
      throw new KeyJournalException("the index in " + directory + ": " + Causes.describe(e), e);
    }
    return properties;
  }

  private static Map<String, Object> defaults(Journal journal, int partitions) {
    int cores = Runtime.getRuntime().availableProcessors();
    short copies = journal.topics().safeReplication();
    Map<String, Object> settings = new HashMap<>();
    settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, Math.min(partitions, cores));
    settings.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, 1);
    settings.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, (int) copies);
    settings.put(
        StreamsConfig.topicPrefix(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG),
        copies >= 3 ? "2" : "1");
    settings.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 2000);
    settings.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    settings.put(StreamsConfig.POLL_MS_CONFIG, 20);
    settings.put(StreamsConfig.RECEIVE_BUFFER_CONFIG, -1);
    settings.put(StreamsConfig.SEND_BUFFER_CONFIG, -1);
    settings.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 50_000);
    settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000);
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
    settings.put(
        StreamsConfig.mainConsumerPrefix(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG),
        List.of(TrickleSpacing.class));
    // A record ends the wait, unless its partition was taken up after the fetch went out.
    settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG), 2000);
    settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1500);
    // The heartbeat's thread wakes this often. Retries keep to the maximum.
    settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG), 500);
    settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.RETRY_BACKOFF_MAX_MS_CONFIG), 100);
    // A marker for a whole server rewrites a partition between two polls.
    settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 1_800_000);
    settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
    // Each waiting record holds several objects, which the collector copies if they wait long.
    settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2 << 20);
    // A new leader that refuses the first batch would take the next, and then never the first.
    settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    return settings;
  }

  private static String nodeId(Path file) throws IOException {
    if (Files.notExists(file)
        || !Files.readString(file, ISO_8859_1).strip().matches("[\\w.-]{1,200}")) {
      Files.writeString(file, UUID.randomUUID().toString());
    }
    return Files.readString(file).strip();
  }

  private static void removeOtherApplications(Path state, String prefix, String id)
      throws IOException {
    try (Stream<Path> applications = Files.list(state)) {
      applications
          .filter(path -> path.getFileName().toString().startsWith(prefix) && !path.endsWith(id))
          .forEach(PrivateFiles::deleteTree);
    }
  }
}
