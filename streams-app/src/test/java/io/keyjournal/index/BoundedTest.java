package io.keyjournal.index;

import static io.keyjournal.index.TestPool.PATIENCE;
import static io.keyjournal.index.TestPool.keys;
import static io.keyjournal.index.TestPool.named;
import static io.keyjournal.index.TestPool.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.Ports;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.testkit.TestClock;
import io.keyjournal.testkit.TestKafka;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Run it at full size with {@code -Dkeyjournal.keys=10000000}. */
class BoundedTest {
  private static final int KEYS = Integer.getInteger("keyjournal.keys", 100_000);
  private static final Duration LIMIT = PATIENCE.plusMillis(KEYS / 20);
  private static final long MEMORY = KEYS > 1_000_000 ? 128 << 20 : 16 << 20;
  private static final Server SERVER = Server.parse("127.0.0.1:11211");
  private static final EntrySelection ALL = EntrySelection.of("*");

  private final TestClock clock = TestClock.running();

  private IndexConfig config(TestPool pool, String name) {
    IndexConfig usual = pool.config(name, SERVER);
    return new IndexConfig(
        usual.directory(),
        usual.servers(),
        usual.address(),
        MEMORY,
        usual.lostRetention(),
        Duration.ofSeconds(1),
        Map.of("commit.interval.ms", "200"),
        clock);
  }

  @Test
  @Timeout(1800)
  void theStoreAndItsChangelogShrinkBackAndAnAbsentNodeMissesNoRemoval(@TempDir Path data) {
    Map<String, String> eagerCleaner =
        Map.of("log.cleaner.backoff.ms", "200", "log.segment.delete.delay.ms", "0");
    try (EmbeddedKafka kafka = EmbeddedKafka.start(data, Ports.free(), eagerCleaner);
        TestPool pool = new TestPool(JournalConfig.of(kafka.address(), TestKafka.newPool()))) {
      pool.publish(Stream.of(set("kept", SERVER, 0, 1), set("cut short", SERVER, 0, 1)));
      pool.start(config(pool, "absent")).close();
      IndexConfig config = config(pool, "node");
      KeyIndex index = pool.start(config);
      pool.publish(Stream.of(set("cut short", SERVER, 3600, 1)));
      pool.publish(named("session:", KEYS).map(key -> set(key, SERVER, 3600, 100)));
      pool.catchUp(index);
      assertThat(index.count(ALL)).isEqualTo(KEYS + 2);
      await().atMost(LIMIT).until(() -> index.status().memoryBytes() <= MEMORY);
      await().atMost(LIMIT).until(() -> changelogBytes(data) > 20L * KEYS);
      await().atMost(LIMIT).until(() -> bytes(config.directory().toFile(), ".sst") > 2L * KEYS);

      clock.advance(Duration.ofHours(2));

      assertThat(keys(index, ALL)).containsExactly("kept");
      await().atMost(LIMIT).until(() -> bytes(config.directory().toFile(), ".sst") < 20_000);
      await().atMost(LIMIT).until(() -> changelogBytes(data) < 20_000);
      index.close();
      assertThat(keys(pool.start(config(pool, "absent")), ALL)).containsExactly("kept");
    }
  }

  private static long changelogBytes(Path kafka) {
    return Stream.of(kafka.toFile().listFiles())
        .filter(partition -> partition.getName().contains("-changelog-"))
        .mapToLong(partition -> bytes(partition, ".log"))
        .sum();
  }

  /** Files come and go meanwhile, which {@link File} takes without an exception. */
  private static long bytes(File file, String suffix) {
    File[] children = file.listFiles();
    if (children == null) {
      return file.getName().endsWith(suffix) ? file.length() : 0;
    }
    return Stream.of(children).mapToLong(child -> bytes(child, suffix)).sum();
  }
}
