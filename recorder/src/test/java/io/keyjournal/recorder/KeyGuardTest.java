package io.keyjournal.recorder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Lease;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.recorder.Mutation.Kind;
import io.keyjournal.recorder.contract.ScriptedSink;
import io.keyjournal.recorder.contract.WriterSite;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.testkit.TcpProxy;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the guard offers a writer that may never turn an outage into a miss. */
class KeyGuardTest {
  private static final String NAME = "session:1";
  private static final Key KEY = Key.of(NAME);

  @AutoClose private final WriterSite site = new WriterSite();
  private final TextClient stranger = site.stranger();
  private final TextPool pool = new TextPool();
  private final ScriptedSink sink;
  private final TcpProxy toSink;
  private final Recorder recorder;
  private final KeyGuard guard;

  KeyGuardTest() throws IOException {
    sink = site.own(new ScriptedSink(site.pool));
    toSink = site.own(new TcpProxy(sink.address));
    recorder = recorder(WriterSite.PATIENCE);
    guard = recorder.guard().orElseThrow();
  }

  private Recorder recorder(Duration timeout) {
    GuardOptions strict =
        new GuardOptions(
            List.of(Glob.parse("session:*")),
            URI.create("http://" + toSink.server()),
            "",
            timeout,
            /* writeThrough= */ false,
            /* missInDoubt= */ false);
    return site.own(
        new Recorder(
            new Recorder.Options(site.config(), "proxy", KeyFilter.ALL, 100, Optional.of(strict))));
  }

  private CompletableFuture<WriteOutcome> write(Kind kind, KeyGuard.Sender sender) {
    return guard.write(pool, new Mutation(kind, KEY, 0, 1, 0, "client"), NewValue.NONE, sender);
  }

  private static CompletableFuture<WriteOutcome> neverSent(Mutation attempt) {
    throw new AssertionError("sent " + attempt.kind());
  }

  private List<Event> events() {
    assertThat(recorder.deliveredWithin(WriterSite.PATIENCE).join()).isTrue();
    return site.newEvents();
  }

  @Test
  void absentIsAnAnswerAndDoubtAFailureThatLeavesNoLease() {
    assertThat(guard.repair(pool, KEY).join()).isEmpty();
    assertThat(write(Kind.REPLACE, KeyGuardTest::neverSent).join())
        .isEqualTo(WriteOutcome.NOT_FOUND);

    toSink.cut();
    for (Supplier<CompletableFuture<?>> call :
        List.<Supplier<CompletableFuture<?>>>of(
            () -> guard.repair(pool, KEY),
            () -> guard.repairAll(pool, Set.of(KEY)),
            () -> write(Kind.ADD, KeyGuardTest::neverSent))) {
      assertThatThrownBy(call.get()::join).hasCauseInstanceOf(UnavailableException.class);
      assertThat(stranger.get(NAME)).isEmpty();
    }

    assertThat(guard.counts()).isEqualTo(new KeyGuard.Counts(0, 2, 3, 0, 0));
    assertThat(events()).isEmpty();
  }

  @Test
  void aCallReturnsBeforeTheSinkAnswersAndOnceCancelledSendsNothing() {
    toSink.stall();
    CompletableFuture<WriteOutcome> add = write(Kind.ADD, KeyGuardTest::neverSent);
    assertThat(add.cancel(false)).isTrue();
    toSink.heal();

    await().atMost(WriterSite.PATIENCE).until(() -> recorder.counts().delivered() == 2);
    assertThat(events())
        .extracting(WriterSite::summary)
        .containsExactly("INTENT " + NAME, "WITHDRAWN " + NAME);
  }

  @Test
  void aSetThatNeitherTheSinkNorKafkaLearnsOfFails() {
    toSink.cut();
    // On a busy machine an attempt may end earlier, at its intent.
    await()
        .atMost(WriterSite.PATIENCE)
        .untilAsserted(
            () -> {
              Recorder dying = recorder(Duration.ofSeconds(2));
              KeyGuard.Sender lastAct =
                  attempt ->
                      CompletableFuture.supplyAsync(
                          () -> {
                            dying.close();
                            dying.record(attempt, WriteOutcome.APPLIED, pool.server());
                            return WriteOutcome.APPLIED;
                          });
              Mutation set = new Mutation(Kind.SET, KEY, 0, 1, 0, "client");
              assertThatThrownBy(
                      dying.guard().orElseThrow().write(pool, set, NewValue.NONE, lastAct)::join)
                  .hasMessageContaining("the write may not last");
            });

    assertThat(site.newEvents())
        .isNotEmpty()
        .allMatch(
            event ->
                event instanceof Intent intent && intent.id().startsWith(Intent.WRITE_ID_PREFIX));
  }

  @Test
  void aCallThatEndsWhileTheWriterSignsOffIsJournaled() {
    Runnable logout =
        () ->
            recorder.record(
                new Mutation(Kind.DELETE, KEY, 0, 0, 0, "client"),
                WriteOutcome.APPLIED,
                pool.server());
    logout.run();
    CompletableFuture<Void> late = recorder.deliveredWithin(WriterSite.PATIENCE).thenRun(logout);

    assertThat(recorder.signOffWithin(WriterSite.PATIENCE).join()).isTrue();
    late.join();
    assertThat(events()).hasSize(2);
  }

  @Test
  void aCounterIsCreatedThoughAnotherReaderLeasesItsKey() {
    AtomicBoolean first = new AtomicBoolean(true);
    KeyGuard.Sender increment =
        attempt -> {
          if (first.getAndSet(false)) {
            stranger.set(NAME, Lease.FLAGS, 600, Lease.newValue());
          }
          boolean counted = stranger.ask("ma " + NAME + " N0 J40").startsWith("HD");
          WriteOutcome outcome = counted ? WriteOutcome.APPLIED : WriteOutcome.CLIENT_ERROR;
          recorder.record(attempt, outcome, pool.server());
          return completedFuture(outcome);
        };

    assertThat(write(Kind.UPDATE_OR_CREATE, increment).join()).isEqualTo(WriteOutcome.APPLIED);

    assertThat(stranger.get(NAME).orElseThrow().text()).isEqualTo("40");
    assertThat(events())
        .allMatch(event -> event.source().equals("client"))
        .extracting(WriterSite::summary)
        .containsExactly("INTENT " + NAME, "UPDATE " + NAME);
  }

  /** The site's one server, for values that are text. */
  private final class TextPool implements WriterPool, WriterPool.Connection {
    private final TextClient client = site.stranger();

    @Override
    public Connection connectionFor(Key key) {
      return this;
    }

    @Override
    public List<Connection> connected() {
      return List.of(this);
    }

    @Override
    public List<String> absent() {
      return List.of();
    }

    @Override
    public Duration timeout() {
      return WriterSite.PATIENCE;
    }

    @Override
    public String server() {
      return site.memcached.address();
    }

    @Override
    public CompletableFuture<Optional<CacheItem>> gets(Key key) {
      return completedFuture(
          client
              .get(key.toString())
              .map(item -> new CacheItem(item.value(), (int) item.flags(), 0, item.cas())));
    }

    @Override
    public CompletableFuture<Boolean> add(Key key, CacheItem item) {
      return store(key, item, "ME");
    }

    @Override
    public CompletableFuture<Boolean> cas(Key key, CacheItem item, long cas) {
      return store(key, item, "C" + cas);
    }

    private CompletableFuture<Boolean> store(Key key, CacheItem item, String condition) {
      String line =
          "ms %s %d F%d T%d %s\r\n"
              .formatted(key, item.value().length, item.flags(), item.ttl(), condition);
      return completedFuture(client.ask(line + new String(item.value(), UTF_8)).startsWith("HD"));
    }

    @Override
    public CompletableFuture<Void> delete(Key key) {
      client.delete(key.toString());
      return completedFuture(null);
    }
  }
}
