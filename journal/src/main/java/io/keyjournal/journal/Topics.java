package io.keyjournal.journal;

import static io.keyjournal.journal.KafkaFailures.await;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates topics with safe replication, and checks those that exist. */
public final class Topics {
  private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

  private final JournalConfig config;
  private final Admin admin;

  Topics(JournalConfig config, Admin admin) {
    this.config = config;
    this.admin = admin;
  }

  /** Three copies, or as many as there are brokers. */
  public short safeReplication() {
    return (short) Math.min(3, await(config, admin.describeCluster().nodes()).size());
  }

  public Optional<TopicDescription> describe(String name) {
    try {
      return Optional.ofNullable(
          await(config, admin.describeTopics(List.of(name)).allTopicNames()).get(name));
    } catch (UnavailableException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The value that a setting has for an existing topic. */
  public String setting(String topic, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return Objects.requireNonNull(
            await(config, admin.describeConfigs(List.of(resource)).all()).get(resource))
        .get(name)
        .value();
  }

  /** Returns once the topic exists, failing if it is there with the wrong cleanup policy. */
  public void ensure(TopicSpec spec) {
    Optional<TopicDescription> existing = describe(spec.name());
    if (existing.isPresent()) {
      check(spec, existing.get());
    } else {
      create(spec);
    }
    awaitLeaders(existing.orElseGet(() -> awaitVisible(spec.name())));
    String timestamps = spec.settings().get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG);
    if (timestamps != null) {
      trySet(spec.name(), TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, timestamps);
    }
  }

  /** Where that is refused, the topic works as it is. */
  private void trySet(String topic, String name, String wanted) {
    try {
      if (wanted.equals(setting(topic, name))) {
        return;
      }
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      AlterConfigOp set =
          new AlterConfigOp(new ConfigEntry(name, wanted), AlterConfigOp.OpType.SET);
      await(config, admin.incrementalAlterConfigs(Map.of(resource, List.of(set))).all());
    } catch (UnavailableException e) {
      LOG.warn(
          "the topic {} should have {}={}, but that was refused: {}",
          topic,
          name,
          wanted,
          Causes.describe(e));
    }
  }

  private void check(TopicSpec spec, TopicDescription topic) {
    String wanted = spec.settings().get(TopicConfig.CLEANUP_POLICY_CONFIG);
    String policy = setting(spec.name(), TopicConfig.CLEANUP_POLICY_CONFIG);
    if (wanted != null && !wanted.equals(policy)) {
      throw new KeyJournalException(
          "the topic %s has cleanup.policy=%s, which would lose records; set it to %s"
              .formatted(spec.name(), policy, wanted));
    }
    int copies = topic.partitions().get(0).replicas().size();
    if (copies < safeReplication()) {
      LOG.warn("the topic {} has a replication factor of only {}", spec.name(), copies);
    }
  }

  private void create(TopicSpec spec) {
    short copies = safeReplication();
    Map<String, String> settings = new HashMap<>(spec.settings());
    settings.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, copies >= 3 ? "2" : "1");
    NewTopic topic = new NewTopic(spec.name(), spec.partitions(), copies).configs(settings);
    try {
      await(config, admin.createTopics(List.of(topic)).all());
    } catch (UnavailableException e) {
      boolean refused =
          e.getCause() instanceof PolicyViolationException
              || e.getCause() instanceof InvalidConfigurationException;
      if (refused && settings.remove(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG) != null) {
        create(new TopicSpec(spec.name(), spec.partitions(), settings));
      } else if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
  }

  /** Brokers learn of a new topic a moment after the controller has made it. */
  private TopicDescription awaitVisible(String name) {
    long deadline = System.nanoTime() + config.timeout().toNanos();
    while (System.nanoTime() - deadline < 0) {
      Optional<TopicDescription> topic = describe(name);
      if (topic.isPresent()) {
        return topic.get();
      }
      Threads.sleep(20);
    }
    throw new UnavailableException("Kafka made the topic " + name + " but does not list it");
  }

  /** A broker lists a partition before it takes records for it. Only its leader has its offsets. */
  private void awaitLeaders(TopicDescription topic) {
    offsets(topic, OffsetSpec.latest());
  }

  List<Long> offsets(TopicDescription topic, OffsetSpec spec) {
    List<TopicPartition> partitions = partitions(topic.name(), topic.partitions().size());
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(partition, spec));
    ListOffsetsResult result = admin.listOffsets(request);
    return partitions.stream().map(p -> await(config, result.partitionResult(p)).offset()).toList();
  }

  static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(p -> new TopicPartition(topic, p)).toList();
  }

  /** How a topic is made, should it not exist. */
  public record TopicSpec(String name, int partitions, Map<String, String> settings) {

    /** A topic that keeps every record for a while. */
    public static TopicSpec retained(String name, int partitions, Duration retention) {
      return new TopicSpec(
          name,
          partitions,
          Map.of(
              TopicConfig.CLEANUP_POLICY_CONFIG,
              TopicConfig.CLEANUP_POLICY_DELETE,
              TopicConfig.RETENTION_MS_CONFIG,
              Long.toString(retention.toMillis())));
    }

    /** The same, with records dated by the broker if it allows that. Writers learn its time so. */
    TopicSpec withAppendTime() {
      Map<String, String> all = new HashMap<>(settings);
      all.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
      return new TopicSpec(name, partitions, all);
    }

    /** A topic that keeps the latest record of each key. */
    public static TopicSpec compacted(String name, int partitions) {
      return new TopicSpec(
          name,
          partitions,
          Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
    }
  }
}
