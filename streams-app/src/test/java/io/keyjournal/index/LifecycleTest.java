package io.keyjournal.index;

import static io.keyjournal.index.TestPool.PATIENCE;
import static io.keyjournal.index.TestPool.keys;
import static io.keyjournal.index.TestPool.named;
import static io.keyjournal.index.TestPool.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.testkit.FaultyRegistry;
import io.keyjournal.testkit.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest {
  private static final Server A = Server.parse("127.0.0.1:11211");
  private static final Server B = Server.parse("127.0.0.1:11212");
  private static final EntrySelection ALL = EntrySelection.of("*");

  @Test
  void aRetiredServerIsHiddenAndALostDiskIsRestored() {
    try (TestPool pool = new TestPool()) {
      pool.publish(Stream.of(set("a", A, 0, 1), set("b", B, 0, 1)));
      pool.start(A, B).close();

      try (KeyIndex index = pool.start(A)) {
        assertThat(keys(index, ALL)).containsExactly("a");
        assertThat(index.totals().unknownServers()).containsOnlyKeys(B.name());
      }
      PrivateFiles.deleteTree(pool.config("node").directory());

      assertThat(keys(pool.start(A, B), ALL)).containsExactly("a", "b");
    }
  }

  @Test
  void eventsThatKafkaDroppedUnreadAreAGapAndNoEndlessWait() throws Exception {
    try (TestPool pool = new TestPool()) {
      pool.publish(named("read:", 40).map(key -> set(key, A, 0, 1)));
      pool.start(A).close();
      pool.publish(named("dropped:", 40).map(key -> set(key, A, 0, 1)));
      for (int partition = 0; partition < 4; partition++) {
        TopicPartition topic = new TopicPartition(pool.journal.config().topic(), partition);
        pool.journal
            .admin()
            .deleteRecords(Map.of(topic, RecordsToDelete.beforeOffset(-1)))
            .all()
            .get();
      }

      KeyIndex index = pool.start(A);
      assertThat(index.status().lag()).isZero();
      pool.publish(named("later:", 40).map(key -> set(key, A, 0, 1)));
      pool.catchUp(index);

      assertThat(index.count(ALL)).isEqualTo(80);
      assertThat(index.history().gaps().missingEvents()).isEqualTo(40);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damagedFilesAreRebuilt(boolean everyFile) throws IOException {
    try (TestPool pool = new TestPool()) {
      pool.publish(named("key:", 20_000).map(key -> set(key, A, 0, 1)));
      pool.start(A).close();
      try (Stream<Path> files = Files.walk(pool.config("node").directory())) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          byte[] bytes = Files.readAllBytes(file);
          if (everyFile) {
            new Random(1).nextBytes(bytes);
          } else if (file.toString().endsWith(".sst")) {
            // Only a read of these rows can tell.
            bytes[bytes.length / 4] ^= 0x55;
          }
          Files.write(file, bytes);
        }
      }

      KeyIndex index = pool.start(A);

      assertThat(
              await()
                  .atMost(PATIENCE)
                  .ignoreExceptionsInstanceOf(UnavailableException.class)
                  .until(() -> index.count(ALL), count -> true))
          .isEqualTo(20_000);
      assertThat(index.history().gaps().count()).isZero();
    }
  }

  @Test
  void aNewTopicStartsANewIndex() throws Exception {
    try (TestPool pool = new TestPool()) {
      pool.publish(named("old:", 40).map(key -> set(key, A, 0, 1)));
      pool.start(A).close();
      String topic = pool.journal.config().topic();
      pool.journal.admin().deleteTopics(List.of(topic)).all().get();
      await().atMost(PATIENCE).until(() -> pool.journal.topics().describe(topic).isEmpty());
      pool.journal.ensureTopic();

      assertThat(keys(pool.start(A), ALL)).isEmpty();
    }
  }

  @Test
  void whileTheSchemaRegistryIsDownTheIndexWaitsAndParksNothing() throws Exception {
    try (FaultyRegistry registry = new FaultyRegistry();
        TestPool pool =
            new TestPool(
                JournalConfig.of(TestKafka.address(), TestKafka.newPool())
                    .withSchemaRegistry(registry.url()))) {
      KeyIndex index = pool.start(A);
      byte[] framed =
          await()
              .atMost(PATIENCE)
              .ignoreExceptionsInstanceOf(KeyJournalException.class)
              .until(() -> pool.journal.config().codec().encode(set("k", A, 0, 1)), b -> b[0] == 0);
      registry.failWith(503);
      pool.publishRaw("k", framed);

      await().atMost(PATIENCE).until(() -> index.status().lag() == 1);
      assertThat(index.count(ALL)).isZero();
      registry.failWith(0);
      pool.catchUp(index);

      assertThat(keys(index, ALL)).containsExactly("k");
      assertThat(index.history().gaps().count()).isZero();
    }
  }
}
