package io.keyjournal.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.Role;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.BackgroundTask;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.OrderedTopic;
import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;

/**
 * This node's place in its role's consumer group. Its client id is its URL, which is how others
 * find it, and the member that Kafka gives the topic's first partition runs the role's jobs.
 */
public final class Membership implements AutoCloseable {
  private final TopicPartition first;
  private final KafkaConsumer<String, byte[]> consumer;
  private final BackgroundTask task;
  private volatile boolean joined;
  private volatile boolean picked;

  public Membership(
      JournalConfig config, String topic, Role role, URI url, Consumer<KeyJournalException> fatal) {
    first = new TopicPartition(topic, 0);
    consumer =
        OrderedTopic.openConsumer(
            config,
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                group(config.pool(), role),
                ConsumerConfig.GROUP_PROTOCOL_CONFIG,
                "classic",
                ConsumerConfig.CLIENT_ID_CONFIG,
                url + "#" + role,
                // Under a fixed name, a node that was killed gets its jobs back without a wait.
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                UUID.nameUUIDFromBytes(url.toString().getBytes(UTF_8)).toString(),
                // A node that joins must not take the jobs from one that is running them.
                ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                CooperativeStickyAssignor.class.getName(),
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                10_000,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                2500,
                // The heartbeat's thread wakes this often. Retries keep to the maximum.
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG,
                500,
                ConsumerConfig.RETRY_BACKOFF_MAX_MS_CONFIG,
                100));
    consumer.subscribe(List.of(topic), new Assignments());
    task = BackgroundTask.start(role + "-group", this::pause, () -> poll(url, fatal));
  }

  /** A consumer that waits wakes ten times a second. Its heartbeats go on between polls. */
  private Duration pause() {
    return joined ? Duration.ofSeconds(1) : Duration.ZERO;
  }

  private void poll(URI url, Consumer<KeyJournalException> fatal) {
    try {
      consumer.poll(Duration.ofMillis(50));
    } catch (FencedInstanceIdException e) {
      picked = false;
      KeyJournalException twin =
          new KeyJournalException(
              "another node of this pool and role also calls itself "
                  + url
                  + ": set http.host and http.advertised-host",
              e);
      fatal.accept(twin);
      throw twin;
    }
  }

  static String group(Pool pool, Role role) {
    return pool.kafkaName(role + "-nodes");
  }

  public boolean hasJoined() {
    return joined;
  }

  /** Whether this node runs its role's jobs. */
  public boolean isPicked() {
    return picked;
  }

  /** Leaves the group, so that another node takes over at once. */
  @Override
  public void close() {
    task.close();
    consumer.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(Duration.ofSeconds(2)));
  }

  private final class Assignments implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> added) {
      consumer.pause(added);
      picked = consumer.assignment().contains(first);
      joined = true;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
      if (revoked.contains(first)) {
        picked = false;
      }
    }
  }
}
