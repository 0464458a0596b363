package io.keyjournal.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Lease;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.producer.send.RawTranscoder;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TcpProxy;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.GetsResponse;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The client's side of the guard. The real vault is in the tests of the whole service. */
@ParameterizedClass
@EnumSource(names = {"Text", "Binary"})
class GuardTest {
  private static final String KEY = "session:1";

  @AutoClose private final Site site = new Site();
  private final TextClient stranger = site.stranger();
  private final Protocol protocol;
  private final ScriptedSink sink;
  private final KeyJournal journal;
  private final MemcachedClient cache;

  GuardTest(Protocol protocol) throws IOException {
    this.protocol = protocol;
    sink = site.own(new ScriptedSink(site.pool));
    journal =
        site.own(site.library().guard("session:*", sink.url()).guardTimeout(Site.PATIENCE).build());
    cache = site.attach(journal, protocol);
  }

  @Test
  void kafkaHasAWritesIntentByTheTimeItReturnsAndTheOutcomeHasTheSameId() throws Exception {
    cache.set(KEY, 60, "v");
    assertThat(journal.stats().delivered()).isPositive();
    cache.touch(KEY, 600);
    cache.deleteWithNoReply(KEY);
    cache.touch(KEY, 2_592_001);

    List<Event> events = site.newEvents(journal);
    assertThat(events)
        .extracting(event -> Site.summary(event).split(" ", 2)[0])
        .containsExactly("INTENT", "SET", "TOUCH", "INTENT", "DELETE", "INTENT", "DELETE");
    List<String> ids =
        events.stream()
            .map(event -> event instanceof Intent intent ? intent.id() : ((Command) event).intent())
            .toList();
    assertThat(ids.get(0)).isEqualTo(ids.get(1)).isNotEqualTo(ids.get(3));
    assertThat(ids.get(2)).isEmpty();
    assertThat(ids.get(3)).isEqualTo(ids.get(4));
  }

  @Test
  void aMissIsPutBackWithItsBytesFlagsAndLifeAndAHitAsksNobody() throws Exception {
    byte[] value = {0, -1, '\r', '\n', 'E', 'N', 'D', '\r', '\n'};
    String key = "session:a+b%2F#é&x=1";
    sink.hold(key, value, 9, 500);

    for (int read = 0; read < 3; read++) {
      assertThat(cache.get(key, RawTranscoder.INSTANCE).getData()).isEqualTo(value);
    }
    assertThat(cache.<String>get("page")).isNull();

    TextClient.Item item = stranger.get(key).orElseThrow();
    assertThat(item.flags()).isEqualTo(9);
    assertThat(item.ttl()).isBetween(440L, 500L);
    assertThat(sink.lookups).hasValue(1);
    assertThat(site.newSummaries(journal)).containsExactly("Observation");
  }

  @Test
  void everyKindOfCallFindsAnEvictedValue() throws Exception {
    for (int i = 1; i <= 9; i++) {
      sink.hold("session:" + i, "5");
    }
    GetsResponse<String> read = cache.gets("session:1");
    assertThat(cache.cas("session:1", 0, read.getValue() + "0", read.getCas())).isTrue();
    assertThat(cache.add("session:2", 0, "new")).isFalse();
    assertThat(cache.replace("session:3", 0, "new")).isTrue();
    assertThat(cache.append("session:4", "a")).isTrue();
    assertThat(cache.prepend("session:5", "p")).isTrue();
    assertThat(cache.incr("session:6", 2)).isEqualTo(7);
    cache.decrWithNoReply("session:7", 2);
    assertThat(cache.touch("session:8", 9000)).isTrue();
    stranger.set("page", 0, "p");

    List<String> keys =
        List.of(
            "page",
            "session:1",
            "session:2",
            "session:3",
            "session:4",
            "session:5",
            "session:7",
            "session:9");
    Map<String, String> values = cache.get(keys);
    assertThat(keys.stream().map(values::get))
        .containsExactly("p", "50", "5", "new", "5a", "p5", "3", "5");
    assertThat(stranger.get("session:8").orElseThrow().ttl()).isGreaterThan(8000);
    if (protocol == Protocol.Binary) {
      stranger.delete("session:9");
      assertThat(cache.<String>getAndTouch("session:9", 9000)).isEqualTo("5");
    }
  }

  @Test
  void aLeaseIsNoValueToAnyCallAndNoneIsLeftBehind() throws Exception {
    List<Callable<Boolean>> findNothing =
        List.of(
            () -> cache.get(KEY) == null,
            () -> cache.gets(KEY) == null,
            () -> cache.get(List.of(KEY, "session:2")).isEmpty(),
            () -> !cache.replace(KEY, 0, "v"),
            () -> !cache.append(KEY, "v"),
            () -> !cache.cas(KEY, 0, "v", 1L),
            () -> !cache.touch(KEY, 600));
    for (Callable<Boolean> call : findNothing) {
      stranger.set(KEY, Lease.FLAGS, 600, Lease.newValue());
      assertThat(call.call()).isTrue();
      assertThat(stranger.get(KEY)).isEmpty();
    }
    assertThat(stranger.get("session:2")).isEmpty();
    assertThat(site.newEvents(journal)).isEmpty();

    stranger.set(KEY, Lease.FLAGS, 600, Lease.newValue());
    stranger.ask("prepend " + KEY + " 0 0 1\r\nx");
    assertThat(cache.incr(KEY, 1, 40)).isEqualTo(40);
  }

  @Test
  void aLogoutDuringARepairWins() throws Exception {
    sink.hold(KEY, "ended");
    sink.duringNextLookup(
        () -> {
          sink.drop(KEY);
          return cache.delete(KEY);
        });
    assertThat(cache.<String>get(KEY)).isNull();
    assertThat(stranger.get(KEY)).isEmpty();
  }

  @Test
  void aLogoutDuringARepairWinsEvenIfAnotherReaderHasLeasedTheKeyAgain() throws Exception {
    sink.hold(KEY, "ended");
    sink.duringNextLookup(
        () -> {
          sink.drop(KEY);
          cache.delete(KEY);
          stranger.set(KEY, Lease.FLAGS, 600, Lease.newValue());
          return null;
        });
    assertThat(cache.<String>get(KEY)).isNull();
    assertThat(stranger.get(KEY)).isEmpty();
  }

  @Test
  void aWriteDuringARepairWins() throws Exception {
    sink.hold(KEY, "old");
    sink.duringNextLookup(() -> cache.set(KEY, 0, "new"));
    assertThat(cache.<String>get(KEY)).isEqualTo("new");
    assertThat(stranger.get(KEY).orElseThrow().text()).isEqualTo("new");
  }

  @Test
  void readersOfOneEvictedSessionAllGetIt() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    site.own(threads::shutdownNow);
    sink.hold(KEY, "cart");
    for (int round = 0; round < 10; round++) {
      stranger.delete(KEY);
      List<Callable<String>> readers = Collections.nCopies(8, () -> cache.get(KEY));
      for (Future<String> read : threads.invokeAll(readers)) {
        assertThat(read.get()).isEqualTo("cart");
      }
    }
    assertThat(journal.stats().repaired()).isEqualTo(10);
  }

  @Test
  void ofManyAddsAmongReadersExactlyOneWins() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    site.own(threads::shutdownNow);
    for (int round = 0; round < 10; round++) {
      String key = "session:" + round;
      List<Callable<Boolean>> racers =
          Collections.nCopies(8, () -> cache.get(key) == null && cache.add(key, 0, "v"));
      int winners = 0;
      for (Future<Boolean> won : threads.invokeAll(racers)) {
        winners += won.get() ? 1 : 0;
      }
      assertThat(winners).isEqualTo(1);
    }
  }

  @Test
  void aWriteThatIsBoundToFailIsNotAnnouncedAndOneThatFailsIsWithdrawn() throws Exception {
    stranger.set(KEY, 0, "text");
    assertThat(cache.add(KEY, 0, "v")).isFalse();
    assertThat(cache.cas(KEY, 0, "v", 987_654L)).isFalse();
    assertThat(site.newEvents(journal)).isEmpty();

    assertThatThrownBy(() -> cache.incr(KEY, 1)).isInstanceOf(MemcachedException.class);
    assertThat(site.newSummaries(journal)).startsWith("INTENT " + KEY).endsWith("WITHDRAWN " + KEY);
  }

  @Test
  void aWriteThatFindsNoConnectionLeavesNoIntentOpen() throws Exception {
    site.memcached.kill();
    await().atMost(Site.PATIENCE).until(() -> cache.getAvailableServers().isEmpty());
    assertThatThrownBy(() -> cache.set(KEY, 0, "v")).isInstanceOf(MemcachedException.class);
    assertThat(site.newSummaries(journal))
        .containsExactly("INTENT " + KEY, "SET " + KEY + "?", "WITHDRAWN " + KEY);
  }

  @Test
  void aFlushIsRepeatedOnceKafkaHasIt() throws Exception {
    cache.flushAll();
    assertThat(journal.stats().delivered()).isPositive();
    assertThat(stranger.stat("cmd_flush")).isEqualTo(2);
    List<Event> events = site.newEvents(journal);
    assertThat(events).hasSize(2).hasOnlyElementsOfType(Marker.Flush.class);
  }

  @Test
  void noServerHasAValueThatWasEndedOrOverwrittenWhileOneOfThreeWasAway() throws Exception {
    TcpProxy network = site.own(new TcpProxy(site.memcached.server()));
    String servers =
        network.server()
            + " "
            + site.own(LocalMemcached.start()).address()
            + " "
            + site.own(LocalMemcached.start()).address();
    MemcachedClient app = journal.attach(Site.client(servers, protocol));
    List<String> keys = IntStream.range(0, 24).mapToObj(i -> "session:" + i).toList();
    for (String key : keys) {
      app.set(key, 0, "old");
    }
    app.setHealSessionInterval(Site.PATIENCE.toMillis());
    network.cut();
    await().atMost(Site.PATIENCE).until(() -> !app.getReconnectRequestQueue().isEmpty());
    for (int i = 0; i < 10; i++) {
      app.delete(keys.get(i));
      app.set(keys.get(i + 10), 0, "new");
    }

    network.heal();
    app.getConnector()
        .connect(app.getReconnectRequestQueue().peek().getInetSocketAddressWrapper())
        .get();

    assertThat(app.<String>get(keys.subList(0, 20))).doesNotContainValue("old");
    assertThat(app.<String>get(keys.subList(20, 24))).hasSize(4);
  }

  @Test
  void aValueThatMemcachedCannotTakeIsStillReturned() throws Exception {
    String large = "x".repeat(1 << 20);
    sink.hold(KEY, large.getBytes(UTF_8), 0, 600);
    assertThat(cache.<String>get(KEY)).hasSameSizeAs(large);
  }

  @Test
  void aValueWithTheHighestFlagsIsReturnedAndNeverRunAsCommands() throws Exception {
    sink.hold(KEY, "flush_all".getBytes(UTF_8), 0xFFFF_FFFFL, 600);

    assertThat(cache.get(KEY, RawTranscoder.INSTANCE).getFlag()).isEqualTo(0xFFFF_FFFF);
    assertThat(stranger.stat("cmd_flush")).isZero();
    assertThat(stranger.get(KEY).isPresent()).isEqualTo(protocol == Protocol.Binary);
  }
}
