package io.keyjournal.recorder.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Lease;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TextClient;
import java.net.URI;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A writer's side of the guard. The real vault is in the tests of the whole service. */
public abstract class GuardContract {
  private static final String KEY = "session:1";

  @AutoClose private final WriterSite site = new WriterSite();
  private final TextClient stranger = site.stranger();
  private ScriptedSink sink;
  private TestWriter writer;

  /**
   * Starts a writer that guards {@code session:*} on the site's server, with no timeout in reach.
   */
  protected abstract TestWriter start(WriterSite site, URI sink) throws Exception;

  /** What the writer's client throws for an error. */
  protected abstract Class<? extends Exception> errorType();

  @BeforeEach
  void startWriter() throws Exception {
    sink = site.own(new ScriptedSink(site.pool));
    writer = site.own(start(site, sink.url()));
  }

  @Test
  void kafkaHasAWritesIntentByTheTimeItReturnsAndTheOutcomeHasTheSameId() throws Exception {
    writer.set(KEY, 60, "v");
    assertThat(writer.delivered()).isPositive();
    writer.touch(KEY, 600);
    writer.quietly().delete(KEY);
    writer.touch(KEY, 2_592_001);

    List<Event> events = site.newEvents(writer);
    assertThat(events)
        .extracting(event -> WriterSite.summary(event).split(" ", 2)[0])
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
  void theSinkHasAWritesValueByTheTimeItReturns() throws Exception {
    writer.set(KEY, 60, "4");
    writer.append(KEY, "0");
    writer.incr(KEY, 2, 0, 0);
    writer.prepend(KEY, "p");
    writer.replace(KEY, 0, "r");
    writer.delete(KEY);

    assertThat(sink.offers)
        .extracting(
            offer ->
                new String(Base64.getDecoder().decode(offer.valueBase64()), UTF_8)
                    + (offer.conditional() ? "?" : ""))
        .containsExactly("4", "40?", "42?", "p42?", "r?");
    assertThat(sink.offers.get(0).ttl()).isEqualTo(60);
    assertThat(sink.offers.get(0).intent())
        .isEqualTo(((Intent) site.newEvents(writer).get(0)).id());
  }

  @Test
  void aSinkThatIsBackGetsTheValuesThatStillStand() throws Exception {
    sink.refusesOffers = true;
    writer.set("session:ended", 60, "ended");
    writer.delete("session:ended");
    writer.set(KEY, 60, "replaced");
    writer.set(KEY, 60, "4");
    writer.append(KEY, "2");
    writer.set("session:last", 60, "last");
    // Each try takes a quarter of a second, which the values' lives must not gain.
    int tries = sink.offerRequests.get() + 5;
    await().until(() -> sink.offerRequests.get() >= tries);
    sink.refusesOffers = false;

    await().until(() -> sink.offers.size() >= 2);
    assertThat(sink.offers)
        .extracting(offer -> new String(Base64.getDecoder().decode(offer.valueBase64()), UTF_8))
        .containsExactly("42", "last");
    assertThat(sink.offers.get(1).ttl()).isBetween(1, 59);
  }

  @Test
  void aMissIsPutBackWithItsBytesFlagsAndLifeAndAHitAsksNobody() throws Exception {
    byte[] value = {0, -1, '\r', '\n', 'E', 'N', 'D', '\r', '\n'};
    String key = "session:a+b%2F#é&x=1";
    sink.hold(key, value, 9, 500);

    for (int read = 0; read < 3; read++) {
      assertThat(writer.gets(key).value()).isEqualTo(value);
    }
    assertThat(writer.get("page")).isNull();

    TextClient.Item item = stranger.get(key).orElseThrow();
    assertThat(item.flags()).isEqualTo(9);
    assertThat(item.ttl()).isBetween(440L, 500L);
    assertThat(sink.lookups).hasValue(1);
    assertThat(site.newSummaries(writer)).containsExactly("Restored");
  }

  @Test
  void everyKindOfCallFindsAnEvictedValue() throws Exception {
    for (int i = 1; i <= 9; i++) {
      sink.hold("session:" + i, "5");
    }
    TestWriter.Item read = writer.gets("session:1");
    assertThat(writer.cas("session:1", 0, new String(read.value(), UTF_8) + "0", read.cas()))
        .isTrue();
    assertThat(writer.add("session:2", 0, "new")).isFalse();
    assertThat(writer.replace("session:3", 0, "new")).isTrue();
    assertThat(writer.append("session:4", "a")).isTrue();
    assertThat(writer.prepend("session:5", "p")).isTrue();
    assertThat(writer.incr("session:6", 2, 0, 0)).isEqualTo(7);
    writer.quietly().decr("session:7", 2);
    assertThat(writer.touch("session:8", 9000)).isTrue();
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
    Map<String, String> values = writer.get(keys);
    assertThat(keys.stream().map(values::get))
        .containsExactly("p", "50", "5", "new", "5a", "p5", "3", "5");
    assertThat(stranger.get("session:8").orElseThrow().ttl()).isGreaterThan(8000);
  }

  @Test
  void aLeaseIsNoValueToAnyCallAndNoneIsLeftBehind() throws Exception {
    List<Callable<Boolean>> findNothing =
        List.of(
            () -> writer.get(KEY) == null,
            () -> writer.gets(KEY) == null,
            () -> writer.get(List.of(KEY, "session:2")).isEmpty(),
            () -> !writer.replace(KEY, 0, "v"),
            () -> !writer.append(KEY, "v"),
            () -> !writer.cas(KEY, 0, "v", 1L),
            () -> !writer.touch(KEY, 600));
    for (Callable<Boolean> call : findNothing) {
      stranger.set(KEY, Lease.FLAGS, 600, Lease.newValue());
      assertThat(call.call()).isTrue();
      assertThat(stranger.get(KEY)).isEmpty();
    }
    assertThat(stranger.get("session:2")).isEmpty();
    assertThat(site.newEvents(writer)).isEmpty();

    stranger.set(KEY, Lease.FLAGS, 600, Lease.newValue());
    stranger.ask("prepend " + KEY + " 0 0 1\r\nx");
    assertThat(writer.incr(KEY, 1, 40, 0)).isEqualTo(40);
  }

  @Test
  void anUpdateWhoseItemIsLostJustBeforeItLandsBuildsOnTheVaultsValue() throws Exception {
    sink.hold(KEY, "5");
    sink.duringNextOffer(() -> stranger.delete(KEY));
    assertThat(writer.incr(KEY, 2, 0, 0)).isEqualTo(7);

    sink.duringNextOffer(() -> stranger.delete(KEY));
    assertThat(writer.append(KEY, "0")).isTrue();
    assertThat(writer.get(KEY)).isEqualTo("50");
  }

  @Test
  void aLogoutDuringARepairWins() throws Exception {
    sink.hold(KEY, "ended");
    sink.duringNextLookup(
        () -> {
          sink.drop(KEY);
          return writer.delete(KEY);
        });
    assertThat(writer.get(KEY)).isNull();
    assertThat(stranger.get(KEY)).isEmpty();
  }

  @Test
  void aLogoutDuringARepairWinsEvenIfAnotherReaderHasLeasedTheKeyAgain() throws Exception {
    sink.hold(KEY, "ended");
    sink.duringNextLookup(
        () -> {
          sink.drop(KEY);
          writer.delete(KEY);
          stranger.set(KEY, Lease.FLAGS, 600, Lease.newValue());
          return null;
        });
    assertThat(writer.get(KEY)).isNull();
    assertThat(stranger.get(KEY)).isEmpty();
  }

  @Test
  void aWriteDuringARepairWins() throws Exception {
    sink.hold(KEY, "old");
    sink.duringNextLookup(() -> writer.set(KEY, 0, "new"));
    assertThat(writer.get(KEY)).isEqualTo("new");
    assertThat(stranger.get(KEY).orElseThrow().text()).isEqualTo("new");
  }

  @Test
  void readersOfOneEvictedSessionAllGetIt() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    site.own(threads::shutdownNow);
    sink.hold(KEY, "cart");
    for (int round = 0; round < 10; round++) {
      stranger.delete(KEY);
      List<Callable<String>> readers = Collections.nCopies(8, () -> writer.get(KEY));
      for (Future<String> read : threads.invokeAll(readers)) {
        assertThat(read.get()).isEqualTo("cart");
      }
    }
    assertThat(writer.repaired()).isEqualTo(10);
  }

  @Test
  void ofManyAddsAmongReadersExactlyOneWins() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    site.own(threads::shutdownNow);
    for (int round = 0; round < 10; round++) {
      String key = "session:" + round;
      List<Callable<Boolean>> racers =
          Collections.nCopies(8, () -> writer.get(key) == null && writer.add(key, 0, "v"));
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
    assertThat(writer.add(KEY, 0, "v")).isFalse();
    assertThat(writer.cas(KEY, 0, "v", 987_654L)).isFalse();
    assertThat(site.newEvents(writer)).isEmpty();

    assertThatThrownBy(() -> writer.incr(KEY, 1, 0, 0)).isInstanceOf(errorType());
    assertThat(site.newSummaries(writer)).startsWith("INTENT " + KEY).endsWith("WITHDRAWN " + KEY);
  }

  @Test
  void aWriteThatFindsNoConnectionLeavesNoIntentOpen() throws Exception {
    site.memcached.kill();
    await().atMost(WriterSite.PATIENCE).until(() -> !writer.isConnected());
    assertThatThrownBy(() -> writer.set(KEY, 0, "v")).isInstanceOf(errorType());
    assertThat(site.newSummaries(writer))
        .containsExactly("INTENT " + KEY, "SET " + KEY + "?", "WITHDRAWN " + KEY);
  }

  @Test
  void aFlushIsRepeatedOnceKafkaHasIt() throws Exception {
    writer.flushAll(0);
    assertThat(writer.delivered()).isPositive();
    assertThat(stranger.stat("cmd_flush")).isEqualTo(2);
    List<Event> events = site.newEvents(writer);
    assertThat(events).hasSize(2).hasOnlyElementsOfType(Marker.Flush.class);
  }

  @Test
  void aValueThatMemcachedCannotTakeIsStillReturned() throws Exception {
    String large = "x".repeat(1 << 20);
    sink.hold(KEY, large.getBytes(UTF_8), 0, 600);
    assertThat(writer.get(KEY)).hasSameSizeAs(large);
  }

  @Test
  void theMissesOfAMultiGetAreRepairedAtOnce() throws Exception {
    List<String> keys = IntStream.range(0, 60).mapToObj(i -> "session:" + i).toList();
    keys.forEach(key -> sink.hold(key, key));
    sink.unsettled.add(keys.get(40));
    sink.answerOnce(() -> stranger.stat("curr_items") == keys.size());

    assertThat(writer.get(keys))
        .hasSameSizeAs(keys)
        .allSatisfy((key, value) -> assertThat(value).isEqualTo(key));
    assertThat(sink.lookups).hasValue(keys.size() + 1);
    assertThat(sink.lookupRequests).hasValueLessThan(keys.size() / 2);
  }
}
