package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.EvictionWatch.Eviction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EvictionWatchTest {
  @AutoClose private final LocalMemcached memcached = LocalMemcached.start("-m", "2");
  @AutoClose private final TextClient app = new TextClient(memcached.server());
  @AutoClose private final Connection connection = Connection.open(memcached.server(), DEFAULT);
  @AutoClose private final EvictionWatch watch = EvictionWatch.open(memcached.server(), DEFAULT);
  private final List<Eviction> evictions = new ArrayList<>();

  @Test
  void reportsEachEvictionWithTheLifeItHadLeft() {
    for (int i = 0; i < 300; i++) {
      app.set("é:" + i, 0, i % 2 * 5000L, new byte[10_000]);
    }
    ServerStats after = connection.stats();
    pollUntilAllReported(after);

    assertThat(evictions).isNotEmpty().hasSize((int) after.evictions());
    assertThat(evictions).allMatch(gone -> gone.size() == 10_000);
    assertThat(evictions).allMatch(gone -> connection.get(gone.key()).isEmpty());
    assertThat(deadlineOf("é:0")).isEqualTo(Deadline.NEVER);
    assertThat(deadlineOf("é:1").epochMillis() - after.readAt()).isBetween(4_900_000L, 5_100_000L);
  }

  @Test
  void countsTheLinesThatABurstDropsWithoutAWord() {
    for (int i = 0; i < 100_000; i++) {
      app.setQuietly("k".repeat(200) + i, 0, 0, new byte[1]);
    }
    app.sync();
    ServerStats after = connection.stats();
    watch.poll(Duration.ofSeconds(10), evictions::add);
    assertThat(watch.unreported(after))
        .isPositive()
        .isEqualTo(after.evictions() - evictions.size());
  }

  @Test
  void endsWithItsServer() {
    memcached.kill();
    assertThatThrownBy(() -> watch.poll(Duration.ofMinutes(1), evictions::add))
        .isInstanceOf(UnavailableException.class);
  }

  private void pollUntilAllReported(ServerStats stats) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              watch.poll(Duration.ofMillis(100), evictions::add);
              return watch.unreported(stats) == 0;
            });
  }

  private Deadline deadlineOf(String key) {
    return evictions.stream()
        .filter(gone -> gone.key().equals(Key.of(key)))
        .findFirst()
        .orElseThrow()
        .deadline();
  }
}
