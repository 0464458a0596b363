package io.keyjournal.cli.doctor;

import static java.util.Objects.requireNonNull;

import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.KafkaFailures;
import io.keyjournal.wire.ServerDiagnosis.Level;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.TopicConfig;

/** Tells whether a Kafka has, or lets us make, what a pool's service needs. */
final class KafkaCheckup {
  private static final List<AclOperation> NEEDED =
      List.of(AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS);

  private final Journal journal;
  private final JournalConfig config;
  private final List<Finding> findings;

  private KafkaCheckup(Journal journal, List<Finding> findings) {
    this.journal = journal;
    this.findings = findings;
    config = journal.config();
  }

  static List<Finding> run(JournalConfig config) {
    List<Finding> findings = new ArrayList<>();
    try (Journal journal = new Journal(config)) {
      new KafkaCheckup(journal, findings).examine();
    } catch (UnavailableException e) {
      findings.add(Finding.of(subject(config), "connection", Level.PROBLEM, Causes.describe(e)));
    }
    return findings;
  }

  private static String subject(JournalConfig config) {
    return "Kafka at " + config.kafka();
  }

  private void examine() {
    short copies = journal.topics().safeReplication();
    if (copies >= 3) {
      add("brokers", Level.OK, "has brokers enough for three copies of each record");
    } else {
      add(
          "brokers",
          Level.WARNING,
          "has " + Humanize.count(copies, "broker") + ": the journal stops when one does");
    }
    examine(config.topic(), TopicConfig.CLEANUP_POLICY_DELETE, copies);
    examine(config.pool().kafkaName("parked"), TopicConfig.CLEANUP_POLICY_DELETE, copies);
    examine(config.pool().kafkaName("jobs"), TopicConfig.CLEANUP_POLICY_COMPACT, copies);
    add(
        "rights",
        Level.OK,
        "a service needs Create, Read, Write and DescribeConfigs on topics, and Read and Describe on groups, that start with "
            + config.pool().kafkaName("")
            + "; an app needs Write on "
            + config.topic());
  }

  private void examine(String topic, String policy, short copies) {
    try {
      if (journal.topics().describe(topic).isPresent()) {
        examineExisting(topic, policy, copies);
      } else {
        List<NewTopic> trial = List.of(new NewTopic(topic, 1, copies));
        KafkaFailures.await(
            config,
            journal
                .admin()
                .createTopics(trial, new CreateTopicsOptions().validateOnly(true))
                .all());
        add("topic", Level.OK, topic + " does not exist yet, and can be created");
      }
    } catch (UnavailableException e) {
      add("topic", Level.PROBLEM, topic + ": " + Causes.describe(e));
    }
  }

  private void examineExisting(String topic, String policy, short copies) {
    DescribeTopicsOptions withRights =
        new DescribeTopicsOptions().includeAuthorizedOperations(true);
    TopicDescription found =
        requireNonNull(
            KafkaFailures.await(
                    config,
                    journal.admin().describeTopics(List.of(topic), withRights).allTopicNames())
                .get(topic));
    List<String> lacking =
        NEEDED.stream()
            .filter(right -> !found.authorizedOperations().contains(right))
            .map(Finding::word)
            .toList();
    if (!lacking.isEmpty()) {
      add("rights", Level.PROBLEM, topic + ": we lack the rights " + String.join(", ", lacking));
      return;
    }
    String actual = journal.topics().setting(topic, TopicConfig.CLEANUP_POLICY_CONFIG);
    int replicas = found.partitions().get(0).replicas().size();
    if (!actual.equals(policy)) {
      add(
          "topic",
          Level.PROBLEM,
          "%s has cleanup.policy=%s, and needs %s".formatted(topic, actual, policy));
    } else {
      add(
          "topic",
          replicas < copies ? Level.WARNING : Level.OK,
          "%s has %s, each on %s"
              .formatted(
                  topic,
                  Humanize.count(found.partitions().size(), "partition"),
                  Humanize.count(replicas, "broker")));
    }
  }

  private void add(String topic, Level level, String message) {
    findings.add(Finding.of(subject(config), topic, level, message));
  }
}
