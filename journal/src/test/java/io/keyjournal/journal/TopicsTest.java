package io.keyjournal.journal;

import static org.apache.kafka.common.config.TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.Ports;
import io.keyjournal.journal.Topics.TopicSpec;
import io.keyjournal.testkit.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** A broker's rule that no topic may choose its timestamps. */
  public static final class NoAppendTime implements CreateTopicPolicy, AlterConfigPolicy {
    @Override
    public void validate(CreateTopicPolicy.RequestMetadata request) {
      check(request.configs());
    }

    @Override
    public void validate(AlterConfigPolicy.RequestMetadata request) {
      check(request.configs());
    }

    private static void check(Map<String, String> settings) {
      if (settings.containsKey(MESSAGE_TIMESTAMP_TYPE_CONFIG)) {
        throw new PolicyViolationException("not here");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  private static Journal journal(String kafka) {
    return new Journal(JournalConfig.of(kafka, TestKafka.newPool()).withTimeout(PATIENCE));
  }

  private static String timestamps(Journal journal) {
    return journal.topics().setting(journal.config().topic(), MESSAGE_TIMESTAMP_TYPE_CONFIG);
  }

  @Test
  void anOlderJournalIsGivenAppendTimes() {
    try (Journal journal = journal(TestKafka.address())) {
      journal.topics().ensure(TopicSpec.retained(journal.config().topic(), 1, Duration.ofDays(1)));
      assertThat(timestamps(journal)).isEqualTo("CreateTime");

      journal.ensureTopic();

      await().atMost(PATIENCE).until(() -> timestamps(journal).equals("LogAppendTime"));
    }
  }

  @Test
  void aBrokerThatRefusesAppendTimesStillGetsAJournal(@TempDir Path data) {
    String policy = NoAppendTime.class.getName();
    Map<String, String> rules =
        Map.of("create.topic.policy.class.name", policy, "alter.config.policy.class.name", policy);
    try (EmbeddedKafka broker = EmbeddedKafka.start(data, Ports.free(), rules);
        Journal journal = journal(broker.address())) {
      journal.ensureTopic();
      journal.ensureTopic();

      assertThat(timestamps(journal)).isEqualTo("CreateTime");
    }
  }
}
