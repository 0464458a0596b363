package io.keyjournal.index.store;

import io.keyjournal.journal.JournalConfig;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.state.StoreBuilder;

/** Journal in; entries kept; unreadable records out to a topic of their own. */
public final class IndexTopology {
  /** Names the application, so that another format starts an index of its own. */
  public static final int FORMAT = RowFormat.VERSION;

  private IndexTopology() {}

  public static String parkedTopic(JournalConfig journal) {
    return journal.pool().kafkaName("parked");
  }

  /** The partitions that the topology takes up and gives away come and go in {@code active}. */
  public static Topology build(
      JournalConfig journal,
      EntryPolicy policy,
      RocksMemory memory,
      ToLongFunction<TopicPartition> changelogEnd,
      LocalPartitions active) {
    return new Topology()
        .addSource(
            "journal", new ByteArrayDeserializer(), new ByteArrayDeserializer(), journal.topic())
        .addProcessor(
            "ingest", () -> new IngestProcessor(journal.codec(), policy, active), "journal")
        .addStateStore(new Builder(policy, memory, changelogEnd, active), "ingest")
        .addSink(
            "parked",
            parkedTopic(journal),
            new ByteArraySerializer(),
            new ByteArraySerializer(),
            "ingest");
  }

  private record Builder(
      EntryPolicy policy,
      RocksMemory memory,
      ToLongFunction<TopicPartition> changelogEnd,
      LocalPartitions active)
      implements StoreBuilder<IndexStore> {

    @Override
    public IndexStore build() {
      return new IndexStore(policy, memory, changelogEnd, active::rebuilding);
    }

    /** Kafka compacts only closed segments, and by default keeps one open for a week. */
    @Override
    public Map<String, String> logConfig() {
      long cleanup = policy.changelogCleanup().toMillis();
      return Map.of(
          TopicConfig.SEGMENT_BYTES_CONFIG, Integer.toString(64 << 20),
          TopicConfig.SEGMENT_MS_CONFIG, Long.toString(cleanup / 4),
          TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG, Long.toString(cleanup),
          TopicConfig.DELETE_RETENTION_MS_CONFIG, Long.toString(cleanup));
    }

    @Override
    public boolean loggingEnabled() {
      return true;
    }

    @Override
    public String name() {
      return IndexStore.NAME;
    }

    @Override
    public Builder withCachingEnabled() {
      throw fixed();
    }

    @Override
    public Builder withCachingDisabled() {
      throw fixed();
    }

    @Override
    public Builder withLoggingEnabled(Map<String, String> config) {
      throw fixed();
    }

    @Override
    public Builder withLoggingDisabled() {
      throw fixed();
    }

    private static UnsupportedOperationException fixed() {
      return new UnsupportedOperationException("the index store has one form");
    }
  }
}
