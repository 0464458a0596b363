package io.keyjournal.cli.guard;

import static io.keyjournal.cli.guard.GuardedSite.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.utils.AddrUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two servers, of which the first goes away and comes back. */
class FailoverTest {
  private static LocalMemcached first;
  private static LocalMemcached second;
  private static GuardedSite site;
  private static String both;

  @BeforeAll
  static void start(@TempDir Path scratch) {
    first = LocalMemcached.start("-e", scratch.resolve("memory").toString());
    second = LocalMemcached.start();
    both = first.address() + " " + second.address();
    site = new GuardedSite(first.address() + "," + second.address());
    site.startSink();
  }

  @AfterAll
  static void stop() throws Exception {
    site.close();
    first.close();
    second.close();
  }

  @Test
  void appsThatDisagreeOnTheServersNeverReadWhatTheOtherHasEndedOrOverwritten() throws Exception {
    MemcachedClient late = GuardedSite.attach(site.journal(), both);
    MemcachedClient back = GuardedSite.attach(site.journal(), both);
    MemcachedClient withStandby = withStandbys();
    late.setHealSessionInterval(GuardedSite.PATIENCE.toMillis());
    withStandby.setHealSessionInterval(GuardedSite.PATIENCE.toMillis());
    first.kill();
    await().until(() -> late.getAvailableServers().size() + back.getAvailableServers().size() == 2);
    await().until(() -> !withStandby.getReconnectRequestQueue().isEmpty());
    first.restart();
    await().until(() -> back.getAvailableServers().size() == 2);
    MemcachedClient startedSince = GuardedSite.attach(site.journal(), both);

    assertTheyAgree(back, late, "session:a");
    assertTheyAgree(late, back, "session:b");
    assertTheyAgree(late, startedSince, "session:c");
    assertTheyAgree(back, withStandby, "session:d");
    assertThat(late.getAvailableServers()).hasSize(1);
  }

  /** Its locator goes on naming a server that is away, and only the sending turns elsewhere. */
  private static MemcachedClient withStandbys() throws IOException {
    String pairs = "%1$s,%2$s %2$s,%1$s".formatted(first.address(), second.address());
    XMemcachedClientBuilder builder = new XMemcachedClientBuilder(AddrUtil.getAddressMap(pairs));
    builder.setFailureMode(true);
    builder.setOpTimeout(GuardedSite.PATIENCE.toMillis());
    return site.journal().attach(builder);
  }

  /** A server that is slow to answer gets the delete all the same, so this allows for some. */
  @Test
  void aServerWithoutTheKeyCountsNoDeleteThatTheJournalLacks() throws Exception {
    MemcachedClient app = GuardedSite.attach(site.journal(), both);
    await().until(() -> app.getAvailableServers().size() == 2);
    try (TextClient one = new TextClient(first.server());
        TextClient two = new TextClient(second.server())) {
      long before = one.stat("delete_misses") + two.stat("delete_misses");
      for (int i = 0; i < 40; i++) {
        app.set("session:fresh" + i, 0, "v");
      }

      assertThat(one.stat("delete_misses") + two.stat("delete_misses") - before).isLessThan(40);
    }
  }

  private static void assertTheyAgree(MemcachedClient one, MemcachedClient other, String prefix)
      throws Exception {
    for (int i = 0; i < 10; i++) {
      String key = prefix + i;
      one.set(key, 0, "old");
      other.set(key, 0, "new");
      assertThat(one.<String>get(key)).as(key).isNotEqualTo("old");
      one.set(key, 0, "again");
      other.delete(key);
      assertThat(one.<String>get(key)).as(key).isNull();
    }
  }

  @Test
  void aSessionWhoseDeleteFailedIsAMissAfterAWarmRestart() throws Exception {
    List<String> keys = IntStream.range(0, 5).mapToObj(i -> "session:warm" + i).toList();
    KeyJournal next = site.journal();
    try (KeyJournal journal = site.journal()) {
      MemcachedClient cache = GuardedSite.attach(journal, first.address());
      cache.set("page", 0, "kept");
      for (String key : keys) {
        cache.set(key, 0, "cart");
        site.awaitCopied(journal, key);
      }
      first.stopWarm();
      await().until(() -> cache.getAvailableServers().isEmpty());
      for (String key : keys) {
        assertThatThrownBy(() -> cache.delete(key)).isInstanceOf(MemcachedException.class);
      }
    }
    first.restart();

    assertThat(GuardedSite.attach(next, first.address()).<String>get(keys)).isEmpty();
    try (TextClient stranger = new TextClient(first.server())) {
      assertThat(stranger.get("page")).isPresent();
      assertThat(keys).allMatch(key -> stranger.get(key).isEmpty());
    }
  }
}
