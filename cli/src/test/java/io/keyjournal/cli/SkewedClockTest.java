package io.keyjournal.cli;

import static org.apache.kafka.common.config.TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.core.Pool;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.server.ServiceNode;
import io.keyjournal.testkit.TestClock;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Apps whose clocks are ten minutes off, against the index and a restore. */
class SkewedClockTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Pool POOL = TestKafka.newPool();
  @TempDir static Path folder;
  private static LocalMemcached memcached;
  private static ServiceNode service;

  /** Its keys start with its name. */
  private record App(String name, TestClock clock, KeyJournal journal, MemcachedClient cache)
      implements AutoCloseable {

    static App start(String name, int minutesAhead) throws Exception {
      TestClock clock = TestClock.running();
      clock.advance(Duration.ofMinutes(minutesAhead));
      KeyJournal journal =
          KeyJournal.builder()
              .kafka(TestKafka.address())
              .pool(POOL.name())
              .source(name)
              .clock(clock)
              .closeTimeout(PATIENCE)
              .build();
      XMemcachedClientBuilder client = new XMemcachedClientBuilder(memcached.address());
      client.setOpTimeout(PATIENCE.toMillis());
      App app = new App(name, clock, journal, journal.attach(client));
      for (String key : List.of(":expired", ":extended", ":dated")) {
        app.cache.set(name + key, 240, "v");
      }
      assertThat(journal.flush(PATIENCE)).isTrue();
      return app;
    }

    void touch() throws Exception {
      cache.touch(name + ":expired", 1);
      cache.touch(name + ":extended", 300);
      cache.touch(name + ":dated", (int) (System.currentTimeMillis() / 1000 + 300));
      assertThat(journal.flush(PATIENCE)).isTrue();
    }

    @Override
    public void close() {
      journal.close();
    }
  }

  @BeforeAll
  static void start() {
    memcached = LocalMemcached.start();
    List<Flag> flags =
        List.of(
            new Flag("servers", memcached.address()),
            new Flag("pool", POOL.name()),
            new Flag("kafka.brokers", TestKafka.address()),
            new Flag("data", folder.resolve("data").toString()),
            new Flag("store", folder.resolve("store").toString()),
            new Flag("http.port", Integer.toString(Ports.free())));
    service = ServiceNode.up(Config.load(Optional.empty(), Map.of(), flags));
    service.awaitReady();
  }

  @AfterAll
  static void stop() {
    service.close();
    memcached.close();
  }

  private static String keyjournal(Object... arguments) {
    return Ran.with(Map.of("KEYJOURNAL_URL", service.url().toString()), "", arguments)
        .exits(0)
        .out();
  }

  /** Snapshots, has the apps touch their keys, and waits until the first of each has expired. */
  private static void touchAfterASnapshot(List<App> apps) throws Exception {
    keyjournal("snapshot");
    for (App app : apps) {
      app.touch();
    }
    long expired = System.currentTimeMillis() + 1000;
    await().until(() -> System.currentTimeMillis() > expired);
  }

  private static void restoreAfterARestart() {
    memcached.restart();
    keyjournal("restore");
  }

  @Test
  void theirKeysAreListedAndRestoredWithTheRightDeadlines() throws Exception {
    try (App ahead = App.start("ahead", 10);
        App behind = App.start("behind", -10);
        App stepped = App.start("stepped", 0)) {
      List<App> apps = List.of(ahead, behind, stepped);
      stepped.clock.advance(Duration.ofMinutes(-10));
      touchAfterASnapshot(apps);
      for (App app : apps) {
        await()
            .atMost(PATIENCE)
            .untilAsserted(
                () ->
                    assertThat(keyjournal("keys", app.name + ":*", "--names").lines())
                        .containsExactly(app.name + ":dated", app.name + ":extended"));
      }

      restoreAfterARestart();

      try (TextClient client = new TextClient(memcached.server())) {
        for (App app : apps) {
          assertThat(client.get(app.name + ":expired")).as(app.name).isEmpty();
          for (String key : List.of(app.name + ":extended", app.name + ":dated")) {
            assertThat(client.get(key).orElseThrow().ttl()).as(key).isBetween(241L, 302L);
          }
        }
      }
    }
  }

  @Test
  void whereKafkaKeepsItsTimeToItselfNoTouchedKeyComesBack() throws Exception {
    setTimestamps("CreateTime");
    try (App ahead = App.start("unchecked-ahead", 10);
        App behind = App.start("unchecked-behind", -10)) {
      ahead.cache.set("untouched", 0, "v");
      assertThat(ahead.journal.flush(PATIENCE)).isTrue();
      touchAfterASnapshot(List.of(ahead, behind));
    } finally {
      setTimestamps("LogAppendTime");
    }

    restoreAfterARestart();

    try (TextClient client = new TextClient(memcached.server())) {
      assertThat(client.get("unchecked-ahead:expired")).isEmpty();
      assertThat(client.get("unchecked-behind:expired")).isEmpty();
      assertThat(client.get("untouched")).isPresent();
    }
  }

  private static void setTimestamps(String type) throws Exception {
    JournalConfig config = JournalConfig.of(TestKafka.address(), POOL).withTimeout(PATIENCE);
    String name = MESSAGE_TIMESTAMP_TYPE_CONFIG;
    try (Journal journal = new Journal(config)) {
      ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, config.topic());
      AlterConfigOp set = new AlterConfigOp(new ConfigEntry(name, type), AlterConfigOp.OpType.SET);
      journal.admin().incrementalAlterConfigs(Map.of(topic, List.of(set))).all().get();
      await()
          .atMost(PATIENCE)
          .until(() -> journal.topics().setting(config.topic(), name).equals(type));
    }
  }
}
