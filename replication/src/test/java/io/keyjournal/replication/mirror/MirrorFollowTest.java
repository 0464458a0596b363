package io.keyjournal.replication.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.replication.mirror.MirrorRequest.Mode;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TcpProxy;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.ConnectionSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MirrorFollowTest {
  private static final String APP = "shop";

  @AutoClose private final LocalMemcached source = LocalMemcached.start("-m", "8");
  @AutoClose private final LocalMemcached standby = LocalMemcached.start("-m", "256");
  @AutoClose private final TextClient app = new TextClient(source.server());
  @AutoClose private TextClient spare = new TextClient(standby.server());

  @AutoClose
  private final Journal journal =
      new Journal(JournalConfig.of(TestKafka.address(), TestKafka.newPool()));

  private Server named = source.server();
  private Map<Server, Server> aliases = Map.of();
  private Mirror mirror;
  private CompletableFuture<MirrorStatus> running;
  private volatile boolean cancelled;

  @BeforeEach
  void fill() {
    journal.ensureTopic();
    for (String key : List.of("a:1", "a:2", "b:1", "b:2")) {
      app.set(key, 0, "first");
    }
  }

  @AfterEach
  void stop() {
    cancelled = true;
    until(() -> running == null || running.isDone());
  }

  @Test
  void bothSidesAreEqualOnceTheWritersStop() {
    launch(Mode.FOLLOW);
    Random random = new Random(7);
    for (int i = 0; i < 10_000; i++) {
      String key = "k" + random.nextInt(500);
      int ttl = random.nextInt(3) * 1000;
      switch (random.nextInt(4)) {
        case 0 -> delete(key);
        case 1 -> touch(key, ttl);
        default -> set(key, ttl, "v" + i);
      }
    }
    settle();

    assertThat(spare.stat("curr_items")).isEqualTo(app.stat("curr_items")).isGreaterThan(100);
    for (int i = 0; i < 500; i++) {
      Optional<TextClient.Item> original = app.get("k" + i);
      Optional<TextClient.Item> copy = spare.get("k" + i);
      assertThat(copy.map(TextClient.Item::text)).isEqualTo(original.map(TextClient.Item::text));
      original.ifPresent(
          item -> assertThat(copy.orElseThrow().ttl()).isBetween(item.ttl() - 3, item.ttl() + 3));
    }
    assertThat(mirror.status().lagEvents()).isZero();
    cancelled = true;
    assertThatThrownBy(running::join).hasCauseInstanceOf(CancelledException.class);
  }

  @Test
  void evictedItemsStayUntilACommandOutdatesThem() {
    for (String key : List.of("kept", "touched", "deleted", "purged")) {
      app.set(key, 0, 0, new byte[10_000]);
    }
    start();
    for (int i = 0; i < 5000; i++) {
      app.setQuietly("filler" + i, 0, 0, new byte[10_000]);
    }
    assertThat(app.get("kept")).isEmpty();
    touch("touched", 5000);
    delete("deleted");
    send(new Marker.Purge("job", KeyFilter.of("purge*"), now(), APP));
    settle();

    assertThat(held("kept", "touched", "deleted", "purged")).containsExactly("kept", "touched");
    assertThat(spare.get("touched").orElseThrow().ttl()).isBetween(4000L, 5001L);
  }

  @Test
  void aPurgedOrFlushedValueGoesThoughAnotherClientHasWrittenItsKeyAgain() {
    start();
    app.set("a:1", 0, "after the purge");
    send(new Marker.Purge("job", KeyFilter.of("a:*"), now(), APP));
    settle();
    assertThat(spare.get("a:1").orElseThrow().text()).isEqualTo("after the purge");

    app.ask("flush_all");
    app.set("b:2", 0, "after the flush");
    send(new Marker.Flush(named.name(), now(), now(), APP));
    settle();
    assertThat(spare.get("b:2").orElseThrow().text()).isEqualTo("after the flush");
  }

  @Test
  void aFlushIsCopiedOnlyIfItCameThroughTheLibrary() {
    start();
    app.ask("flush_all");
    settle();
    assertThat(held("a:1", "b:2")).hasSize(2);

    send(new Marker.Flush(named.name(), now(), now(), APP));
    set("after", 0, "v");
    settle();
    assertThat(held("a:1", "b:2", "after")).containsExactly("after");
  }

  @Test
  void aDelayedFlushIsCopiedOnceItStrikes() {
    start();
    app.ask("flush_all 2");
    send(new Marker.Flush(named.name(), now() + 2000, now(), APP));
    until(() -> held("a:1", "b:2").isEmpty());
  }

  @Test
  void aGapIsHealedByAFullPass() {
    start();
    app.delete("a:1");
    app.set("a:2", 0, "second");
    send(new Marker.Gap("buffer full", 2, 0, now(), APP));
    settle();
    assertThat(held("a:1", "b:1")).containsExactly("b:1");
    assertThat(spare.get("a:2").orElseThrow().text()).isEqualTo("second");

    app.ask("flush_all");
    send(new Marker.Gap("buffer full", 1, 0, now(), APP));
    assertStopped("lacks 3 of the 3 items");
    assertThat(held("a:2", "b:1", "b:2")).hasSize(3);
  }

  @Test
  void aDyingSourceTakesOnlyWhatTheJournalOutdates() {
    start();
    source.kill();
    until(() -> mirror.status().isPartial());
    send(Command.delete(Key.of("a:1"), "", now(), APP));
    send(new Marker.Purge("job", KeyFilter.of("b:1"), now(), APP));
    until(() -> held("a:1", "b:1").isEmpty());

    source.restart();
    assertStopped(source.address() + " has restarted");
    assertThat(held("a:2", "b:2")).hasSize(2);

    launch(Mode.FOLLOW);
    assertStopped("may be the only copy");
    assertThat(held("a:2", "b:2")).hasSize(2);
  }

  @Test
  void withoutItsSourceAStandbyUndergoesOnlyAFlushThatNamesIt() {
    start();
    source.kill();
    until(() -> mirror.status().isPartial());
    send(new Marker.Flush("127.0.0.1:1", now(), now(), APP));
    journal.publisher().flush();
    for (String key : List.of("a:1", "a:2")) {
      send(Command.delete(Key.of(key), "", now(), APP));
      until(() -> held(key).isEmpty());
    }
    assertThat(held("b:1", "b:2")).hasSize(2);

    send(new Marker.Flush(named.name(), now(), now(), APP));
    until(() -> held("b:1", "b:2").isEmpty());
  }

  @Test
  void aSourceThatWasOnlyCutOffIsCopiedAgain() {
    try (TcpProxy network = new TcpProxy(source.server())) {
      named = network.server();
      start();
      network.cut();
      until(() -> mirror.status().isPartial());
      set("a:1", 0, "second");
      until(() -> held("a:1").isEmpty() && mirror.status().lagEvents() == 1);
      network.heal();
      settle();
      assertThat(spare.get("a:1").orElseThrow().text()).isEqualTo("second");
    }
  }

  @Test
  void anEmptiedStandbyIsFilledAgain() {
    start();
    spare.ask("flush_all");
    until(() -> held("a:1", "b:2").size() == 2);
    long struck = spare.stat("time") + 3;
    spare.ask("flush_all " + struck);
    until(() -> spare.stat("time") >= struck && held("a:1", "b:2").size() == 2);

    standby.restart();
    spare.close();
    spare = new TextClient(standby.server());
    until(() -> held("a:1", "b:2").size() == 2);
  }

  @Test
  void stopsWhenAnyClientWritesToTheStandby() {
    start();
    delete("b:1");
    settle();
    spare.set("a:1", 0, "live");
    set("a:1", 0, "stale");
    assertStopped("something else writes to " + standby.address());
    assertThat(spare.get("a:1").orElseThrow().text()).isEqualTo("live");
  }

  @Test
  void aFailoverLeavesNoOutdatedItemAndEveryLiveOne() {
    start();
    source.pause();
    send(Command.delete(Key.of("a:1"), named.name(), now(), APP));
    until(() -> mirror.status().lag().toSeconds() >= 1);
    // The mirror now waits for the frozen source, and so reads these only after the takeover.
    spare.set("b:1", 0, "live");
    send(Command.set(Key.of("b:1"), named.name(), Deadline.NEVER, 1, now(), APP));
    send(Command.delete(Key.of("a:2"), named.name(), now(), APP));
    journal.publisher().flush();
    source.kill();

    assertStopped("something else writes to");
    assertThat(held("a:1", "a:2", "b:1", "b:2")).containsExactly("b:1", "b:2");
  }

  @Test
  void stopsWhenTheJournalShowsAppsOnTheStandby() {
    start();
    send(Command.delete(Key.of("missing"), standby.address(), now(), APP));
    assertStopped("something else writes to " + standby.address());
  }

  @Test
  void aliasesMayStandForAStandbyOrForServersThatAreNotMirrored() {
    aliases =
        Map.of(
            Server.parse("127.0.0.1:1"), Server.parse("127.0.0.1:2"),
            Server.parse("127.0.0.1:3"), standby.server());
    start();
    assertThat(held("a:1")).hasSize(1);
    send(Command.delete(Key.of("missing"), "127.0.0.1:3", now(), APP));
    assertStopped("something else writes to " + standby.address());
  }

  @Test
  void aNewRunDropsWhatWasDeletedSinceTheLast() {
    launch(Mode.ONCE);
    assertThat(running.join().copied()).isEqualTo(4);
    app.delete("a:1");
    launch(Mode.ONCE);
    assertThat(running.join().deleted()).isEqualTo(1);
    assertThat(held("a:1", "a:2")).containsExactly("a:2");
  }

  private void start() {
    launch(Mode.FOLLOW);
    settle();
  }

  private void launch(Mode mode) {
    mirror =
        new Mirror(
            new MirrorRequest(
                Map.of(named, standby.server()),
                aliases,
                KeyFilter.ALL,
                mode,
                0,
                ConnectionSettings.DEFAULT),
            Optional.of(journal));
    running =
        CompletableFuture.supplyAsync(
            () -> mirror.run(() -> cancelled), work -> new Thread(work).start());
  }

  /** Waits until the lag shows that everything journaled so far has been applied. */
  private void settle() {
    journal.publisher().flush();
    long since = System.nanoTime();
    until(
        () -> {
          assertThat(running).isNotDone();
          long elapsed = System.nanoTime() - since;
          return mirror.status().lag().toNanos() < elapsed;
        });
  }

  private void assertStopped(String reason) {
    assertThatThrownBy(() -> running.get(1, TimeUnit.MINUTES))
        .cause()
        .isInstanceOf(MirrorStoppedException.class)
        .hasMessageContaining(reason);
  }

  private static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(20))
        .until(condition);
  }

  private List<String> held(String... keys) {
    return List.of(keys).stream().filter(key -> spare.get(key).isPresent()).toList();
  }

  private void set(String key, int ttl, String value) {
    app.set(key, ttl, value);
    send(Command.set(Key.of(key), named.name(), Deadline.ofTtl(ttl, now()), 1, now(), APP));
  }

  private void touch(String key, int ttl) {
    app.ask("touch " + key + " " + ttl);
    send(Command.touch(Key.of(key), named.name(), Deadline.ofTtl(ttl, now()), now(), APP));
  }

  private void delete(String key) {
    app.delete(key);
    send(Command.delete(Key.of(key), named.name(), now(), APP));
  }

  private void send(Event event) {
    journal.publisher().batch().add(event);
  }

  private static long now() {
    return System.currentTimeMillis();
  }
}
