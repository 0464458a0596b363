package io.keyjournal.cli.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.producer.KeyJournal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** For the full size: {@code -Dkeyjournal.guard.logouts=10000}. */
class EndedSessionsStayEndedTest {
  private static final int LOGOUTS = Integer.getInteger("keyjournal.guard.logouts", 300);

  /** The logouts, and then a third as many overwrites. */
  private static final int SESSIONS = LOGOUTS + LOGOUTS / 3;

  private static String key(int number) {
    return "session:" + number;
  }

  /** Frozen for most of the time, the sink wakes to questions that it is far behind for. */
  private static void keepLagging(GuardedSite site, AtomicBoolean over) {
    while (!over.get()) {
      site.sink().signal("STOP");
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(60));
      site.sink().signal("CONT");
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(40));
    }
  }

  @Test
  @Timeout(1800)
  void neitherProcessReadsAnEndedOrOverwrittenSessionWhileTheSinkLags() throws Exception {
    try (LocalMemcached memcached = LocalMemcached.start();
        GuardedSite site = GuardedSite.on(memcached)) {
      KeyJournal journal = site.journal();
      MemcachedClient cache = GuardedSite.attach(journal, site.servers);
      MemcachedClient evictor = new XMemcachedClientBuilder(site.servers).build();
      evictor.setOpTimeout(GuardedSite.PATIENCE.toMillis());
      site.own(evictor::shutdown);
      OtherApp other = new OtherApp(site);
      site.inParallel(0, SESSIONS, i -> cache.set(key(i), 86_400, "old"));
      site.awaitCopied(journal, key(SESSIONS - 1));
      site.inParallel(0, SESSIONS, i -> evictor.delete(key(i)));
      assertThat(GuardedSite.read(journal, cache, key(0))).isEqualTo("old");

      AtomicBoolean over = new AtomicBoolean();
      CompletableFuture<Void> lag = CompletableFuture.runAsync(() -> keepLagging(site, over));
      try {
        site.inParallel(
            0,
            SESSIONS,
            i -> {
              try (OtherApp.Line line = other.connect()) {
                // The other app's repair starts just before the change, and races it.
                line.send(key(i));
                LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(500) * (i % 200));
                if (i < LOGOUTS) {
                  cache.delete(key(i));
                } else {
                  cache.set(key(i), 86_400, "new");
                  evictor.delete(key(i));
                }
                line.send(key(i));
                assertThat(cache.<String>get(key(i))).as(key(i)).isNotEqualTo("old");
                assertThat(line.receive()).as("the racing read").isIn("old", "null", "new");
                assertThat(line.receive()).as(key(i)).isIn("null", "new");
              }
            });
      } finally {
        over.set(true);
        lag.join();
      }

      site.inParallel(
          0,
          SESSIONS,
          i -> assertThat(GuardedSite.read(journal, cache, key(i))).isNotEqualTo("old"));
    }
  }
}
