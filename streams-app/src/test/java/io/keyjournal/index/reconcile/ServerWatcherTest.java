package io.keyjournal.index.reconcile;

import static io.keyjournal.index.TestPool.PATIENCE;
import static io.keyjournal.index.TestPool.keys;
import static io.keyjournal.index.TestPool.list;
import static io.keyjournal.index.TestPool.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.TestPool;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import io.keyjournal.journal.Fence;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TcpProxy;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.ConnectionSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerWatcherTest {
  private static final EntrySelection LOST = EntrySelection.of("*").withState(State.LOST);

  private final TestPool pool = new TestPool();
  private List<LocalMemcached> servers = List.of();
  private final AtomicBoolean restoring = new AtomicBoolean();
  private KeyIndex index;
  private ServerWatcher watcher;

  private void watch(LocalMemcached... started) {
    servers = List.of(started);
    index = pool.start(servers.stream().map(LocalMemcached::server).toArray(Server[]::new));
    Reconcile reconcile = new Reconcile(index, pool.journal, ConnectionSettings.DEFAULT);
    reconcile.run(index.config().servers().servers(), Progress.NONE);
    startWatcher(reconcile);
  }

  private void startWatcher(Reconcile reconcile) {
    watcher =
        ServerWatcher.start(
            index,
            pool.journal,
            ConnectionSettings.DEFAULT,
            reconcile,
            restoring::get,
            ReconcileLog.NONE);
    await().atMost(PATIENCE).until(() -> watcher.health().stream().allMatch(ServerHealth::watched));
  }

  @AfterEach
  void stop() {
    watcher.close();
    pool.close();
    servers.forEach(LocalMemcached::close);
  }

  private static List<String> missing(LocalMemcached memcached, Stream<String> written) {
    try (TextClient client = new TextClient(memcached.server())) {
      return written.filter(key -> client.get(key).isEmpty()).sorted().toList();
    }
  }

  @Test
  void overfillingReportsExactlyTheEvictedKeys() {
    // The first drops log lines in a burst; the second has room for all.
    LocalMemcached journaled = LocalMemcached.start("-m", "4");
    LocalMemcached foreign =
        LocalMemcached.start("-m", "4", "-o", "worker_logbuf_size=4096,watcher_logbuf_size=8192");
    watch(journaled, foreign);

    pool.write(journaled.server(), named("app:", 8000), 3600, 1000);
    try (TextClient client = new TextClient(foreign.server())) {
      named("php:", 8000).forEach(key -> client.set(key, 0, 3600, new byte[1000]));
    }

    List<String> evicted =
        Stream.of(missing(journaled, named("app:", 8000)), missing(foreign, named("php:", 8000)))
            .flatMap(List::stream)
            .toList();
    assertThat(evicted).hasSizeGreaterThan(8000);
    await().atMost(PATIENCE).until(() -> index.count(LOST) >= evicted.size());
    assertThat(keys(index, LOST)).isEqualTo(evicted);
    assertThat(list(index, LOST, 10_000))
        .allSatisfy(
            entry -> {
              assertThat(entry.cause()).isEqualTo(LossCause.EVICTED);
              assertThat(entry.lifeLeft().orElseThrow())
                  .isBetween(Duration.ofMinutes(55), Duration.ofMinutes(61));
            });
    assertThat(index.history().lossesByCause())
        .containsEntry(LossCause.EVICTED, (long) evicted.size());
    await().atMost(PATIENCE).until(() -> !watcher.health().get(0).evicting().isEmpty());
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                watcher
                    .health()
                    .get(0)
                    .memory()
                    .filter(memory -> !memory.troubled().isEmpty())
                    .isPresent());
  }

  @Test
  void tellsARestartAndAFlushByHandFromAnOutageAndALibraryFlush() {
    LocalMemcached restarted = LocalMemcached.start();
    LocalMemcached byHand = LocalMemcached.start();
    LocalMemcached byLibrary = LocalMemcached.start();
    watch(restarted, byHand, byLibrary);
    pool.write(restarted.server(), named("r:", 20), 0, 1);
    pool.write(byHand.server(), named("h:", 20), 0, 1);
    pool.write(byLibrary.server(), named("l:", 20), 0, 1);
    Fence start = pool.journal.end();

    restarted.kill();
    await().atMost(PATIENCE).until(() -> !watcher.health().get(0).reachable());
    assertThat(index.count(LOST)).isZero();
    flush(byLibrary);
    long now = System.currentTimeMillis();
    pool.publish(Stream.of(new Marker.Flush(byLibrary.address(), now, now, "shop")));
    flush(byHand);
    restarted.restart();
    pool.write(restarted.server(), Stream.of("after"), 0, 1);
    pool.write(byHand.server(), Stream.of("after"), 0, 1);

    await().atMost(PATIENCE).until(() -> index.count(LOST) >= 40);
    assertThat(causes("r:*")).hasSize(20).containsOnly(LossCause.RESTART);
    assertThat(causes("h:*")).hasSize(20).containsOnly(LossCause.FLUSH);
    assertThat(causes("l:*")).isEmpty();
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(keys(index, EntrySelection.of("*"))).containsExactly("after", "after"));
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(pool.eventsSince(start))
                    .filteredOn(Marker.Wipe.class::isInstance)
                    .extracting(event -> ((Marker.Wipe) event).server())
                    .containsOnly(restarted.address(), byHand.address()));
  }

  @Test
  void aFlushByHandWhileNoNodeRanIsJournaledUnlessTheJournalBeganAfterIt() {
    LocalMemcached longAgo = LocalMemcached.start();
    LocalMemcached byLibrary = LocalMemcached.start();
    LocalMemcached byHand = LocalMemcached.start();
    flush(longAgo);
    watch(longAgo, byLibrary, byHand);
    pool.write(byHand.server(), named("h:", 20), 0, 1);
    watcher.close();
    Fence start = pool.journal.start();
    // A server tells the time of a flush only roughly.
    long later = System.currentTimeMillis() + 3500;
    await().atMost(PATIENCE).until(() -> System.currentTimeMillis() > later);

    flush(byLibrary);
    long now = System.currentTimeMillis();
    pool.publish(Stream.of(new Marker.Flush(byLibrary.address(), now, now, "shop")));
    flush(byHand);
    startWatcher(new Reconcile(index, pool.journal, ConnectionSettings.DEFAULT));

    await().atMost(PATIENCE).until(() -> index.count(LOST) == 20);
    assertThat(pool.eventsSince(start))
        .filteredOn(Marker.Wipe.class::isInstance)
        .extracting(event -> ((Marker.Wipe) event).server())
        .containsOnly(byHand.address());
  }

  @Test
  void aWarmRestartLosesNothing(@TempDir Path folder) {
    LocalMemcached memcached = LocalMemcached.start("-e", folder + "/memory");
    watch(memcached);
    pool.write(memcached.server(), named("kept:", 20), 0, 1);
    long pid = watcher.health().get(0).stats().orElseThrow().pid();

    memcached.restartWarm();
    try (TextClient client = new TextClient(memcached.server())) {
      client.set("later", 0, "x");
    }

    await().atMost(PATIENCE).until(() -> index.newest(Key.of("later")).isPresent());
    assertThat(watcher.health().get(0).stats().orElseThrow().pid()).isNotEqualTo(pid);
    assertThat(index.history().wipes()).isEmpty();
    assertThat(index.history().losses()).isEmpty();
  }

  private List<LossCause> causes(String glob) {
    return list(index, EntrySelection.of(glob).withState(State.LOST), 100).stream()
        .map(IndexEntry::cause)
        .toList();
  }

  private static void flush(LocalMemcached memcached) {
    try (TextClient client = new TextClient(memcached.server())) {
      client.ask("flush_all");
    }
  }

  @Test
  void aServerThatComesBackIsCrawled() {
    try (LocalMemcached memcached = LocalMemcached.start();
        TcpProxy network = new TcpProxy(memcached.server());
        TextClient client = new TextClient(memcached.server())) {
      client.set("unseen", 0, "x");
      network.cut();
      index = pool.start(network.server());
      Reconcile reconcile = new Reconcile(index, pool.journal, ConnectionSettings.DEFAULT);
      watcher =
          ServerWatcher.start(
              index,
              pool.journal,
              ConnectionSettings.DEFAULT,
              reconcile,
              restoring::get,
              ReconcileLog.NONE);
      await()
          .atMost(PATIENCE)
          .until(() -> !watcher.health().get(0).problem().orElseThrow().endsWith("yet"));

      network.heal();

      await().atMost(PATIENCE).until(() -> index.newest(Key.of("unseen")).isPresent());
    }
  }

  @Test
  void theCrawlAfterARestartWaitsForARestoreToEnd() {
    LocalMemcached memcached = LocalMemcached.start();
    watch(memcached);
    restoring.set(true);
    memcached.restart();
    try (TextClient client = new TextClient(memcached.server())) {
      client.set("restored", 0, "x");
    }
    await().atMost(PATIENCE).until(() -> !index.history().wipes().isEmpty());
    await()
        .during(Duration.ofSeconds(1))
        .atMost(PATIENCE)
        .until(() -> index.newest(Key.of("restored")).isEmpty());

    restoring.set(false);

    await().atMost(PATIENCE).until(() -> index.newest(Key.of("restored")).isPresent());
  }

  @Test
  void aGapInTheJournalStartsAReconcile() {
    LocalMemcached memcached = LocalMemcached.start();
    watch(memcached);
    try (TextClient client = new TextClient(memcached.server())) {
      client.set("dropped", 0, "x");
    }

    pool.publish(Stream.of(new Marker.Gap("a full buffer", 1, 0, 1, "shop")));

    await()
        .atMost(PATIENCE)
        .until(() -> keys(index, EntrySelection.of("*")).equals(List.of("dropped")));
  }

  @Test
  void keysThatExpireWhileTheirServerIsDeadWereLostWhenItDied() {
    LocalMemcached memcached = LocalMemcached.start();
    watch(memcached);
    long deadline = System.currentTimeMillis() + 4000;
    pool.write(memcached.server(), Stream.of("brief"), 4, 1);
    pool.write(memcached.server(), Stream.of("lasting"), 0, 1);
    memcached.kill();
    await().atMost(PATIENCE).until(() -> !watcher.health().get(0).reachable());
    long down = System.currentTimeMillis();
    await()
        .atMost(PATIENCE)
        .until(() -> System.currentTimeMillis() > Math.max(deadline, down) + 2500);
    memcached.restart();

    await().atMost(PATIENCE).until(() -> index.count(LOST) == 2);
    assertThat(list(index, LOST, 10))
        .allMatch(entry -> entry.cause() == LossCause.RESTART && entry.asOf() <= down);
  }

  @Test
  void writesThatTheJournalLacksStartAReconcile() {
    LocalMemcached memcached = LocalMemcached.start();
    watch(memcached);
    watcher.heedUnjournaledWrites();
    try (TextClient client = new TextClient(memcached.server())) {
      client.set("plain", 0, "x");
    }

    await().atMost(PATIENCE).until(() -> index.newest(Key.of("plain")).isPresent());
    await().atMost(PATIENCE).until(() -> watcher.health().get(0).stats().orElseThrow().gets() > 0);
    assertThat(watcher.health().get(0).readsPerSecond()).isZero();
  }
}
