package io.keyjournal.cli.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.testkit.TextClient;
import net.rubyeye.xmemcached.MemcachedClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** For the full size: {@code -Dkeyjournal.guard.sessions=100000 -Dkeyjournal.guard.waves=1}. */
class SessionsOutliveEvictionTest {
  private static final int SESSIONS = Integer.getInteger("keyjournal.guard.sessions", 1200);

  /** A small memcached evicts within moments, so the writers let the vault catch up this often. */
  private static final int WAVES = Integer.getInteger("keyjournal.guard.waves", 12);

  private static final int MEGABYTES = Math.max(4, SESSIONS / 7000);
  private static final int VALUE_SIZE = (int) (3L * (MEGABYTES << 20) / SESSIONS) - 70;

  private static String key(int number) {
    return "session:" + number;
  }

  private static String value(int number) {
    return (number + ",").repeat(VALUE_SIZE).substring(0, VALUE_SIZE);
  }

  @Test
  @Timeout(1800)
  void everySessionIsReadBackFromAFullCacheAndAfterMemcachedAndTheSinkAreKilled() throws Exception {
    try (LocalMemcached memcached = LocalMemcached.start("-m", Integer.toString(MEGABYTES));
        GuardedSite site = GuardedSite.on(memcached)) {
      KeyJournal journal = site.journal();
      MemcachedClient cache = GuardedSite.attach(journal, site.servers);
      for (int wave = 0; wave < WAVES; wave++) {
        int end = SESSIONS * (wave + 1) / WAVES;
        site.inParallel(SESSIONS * wave / WAVES, end, i -> cache.set(key(i), 86_400, value(i)));
        site.awaitCopied(journal, key(end - 1));
      }
      assertThat(site.own(new TextClient(memcached.server())).stat("curr_items"))
          .isLessThanOrEqualTo(SESSIONS / 3);
      GuardedSite.Step readBack =
          i -> assertThat(GuardedSite.read(journal, cache, key(i))).as(key(i)).isEqualTo(value(i));

      site.inParallel(0, SESSIONS, readBack);
      assertThat(journal.stats().repaired()).isGreaterThan(SESSIONS / 2);

      site.sink().close();
      // The sink never reads these from the server.
      site.inParallel(SESSIONS, SESSIONS + 100, i -> cache.set(key(i), 86_400, value(i)));
      memcached.restart();
      GuardedSite.await().ignoreExceptions().until(() -> cache.set("reconnected", 0, "yes", 500L));
      long doubts = journal.stats().inDoubt();
      assertThat(cache.<String>get(key(0))).isNull();
      assertThat(journal.stats().inDoubt()).isEqualTo(doubts + 1);

      site.startSink();
      site.inParallel(0, SESSIONS + 100, readBack);
    }
  }
}
