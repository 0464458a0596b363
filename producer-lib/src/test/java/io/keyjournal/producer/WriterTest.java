package io.keyjournal.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.recorder.contract.ScriptedSink;
import io.keyjournal.schemas.Notice.Heartbeat;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.utils.Protocol;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How an app's events leave it, and what the journal knows of the app. */
class WriterTest {
  private static volatile Consumer<String> beforeSending = key -> {};
  private static volatile Runnable onAnswer = () -> {};

  private final Site site = new Site();

  /** Lets a test act on the sender's thread, with a record's key, and on the producer's own. */
  public static final class Hooks implements ProducerInterceptor<byte[], byte[]> {
    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      beforeSending.accept(new String(record.key(), UTF_8));
      return record;
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception exception) {
      onAnswer.run();
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @AfterEach
  void close() throws Exception {
    beforeSending = key -> {};
    onAnswer = () -> {};
    site.close();
  }

  private KeyJournalBuilder hooked() {
    return site.library().kafkaSettings(Map.of("interceptor.classes", Hooks.class.getName()));
  }

  private KeyJournal guarding(KeyJournalBuilder library, ScriptedSink sink) {
    return site.own(library.guard("session:*", sink.url()).build());
  }

  @Test
  void anAppSaysThatItStartsLivesAndCloses() throws Exception {
    KeyJournal journal =
        guarding(site.library().exclude("tmp:*"), site.own(new ScriptedSink(site.pool)));
    await()
        .atMost(Site.PATIENCE)
        .until(
            () -> {
              assertThat(site.newEvents()).isEmpty();
              List<Heartbeat> beats = site.heartbeats();
              return beats.size() > 1
                  && beats.get(beats.size() - 1).time() - beats.get(0).time()
                      >= Heartbeat.EVERY.toMillis();
            });
    assertThat(site.heartbeats()).noneMatch(Heartbeat::closing);
    journal.close();

    assertThat(site.newEvents()).isEmpty();
    assertThat(site.heartbeats()).last().matches(Heartbeat::closing);
    assertThat(site.heartbeats())
        .extracting(Heartbeat::keys)
        .containsOnly(KeyFilter.parse(List.of("*"), List.of("tmp:*", "session:*")));
    assertThat(site.heartbeats().stream().map(Heartbeat::writer).distinct()).hasSize(1);
    assertThat(journal.stats()).isEqualTo(new JournalStats(0, 0, 0, 0, 0, 0, 0, 0, 0));
  }

  @Test
  void noEventOfEitherLaneLeavesBeforeTheFirstHeartbeat() throws Exception {
    CompletableFuture<Void> released = new CompletableFuture<>();
    beforeSending =
        key -> {
          if (key.isEmpty()) {
            Threads.result(released);
          }
        };
    KeyJournal journal = guarding(hooked(), site.own(new ScriptedSink(site.pool)));
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    site.stranger().set("session:1", 0, "v");
    cache.touch("session:1", 600);
    cache.delete("page");

    assertThat(journal.flush(Duration.ofMillis(500))).isFalse();
    assertThat(site.newEvents()).isEmpty();
    released.complete(null);
    assertThat(site.newSummaries(journal))
        .containsExactlyInAnyOrder("TOUCH session:1", "DELETE page");
  }

  @Test
  void aLoginAndARepairGoOnWhileOtherKeysEventsAreStuckAndOverflow() throws Exception {
    CompletableFuture<Void> released = new CompletableFuture<>();
    beforeSending =
        key -> {
          if (key.startsWith("page")) {
            Threads.result(released);
          }
        };
    ScriptedSink sink = site.own(new ScriptedSink(site.pool));
    sink.hold("session:evicted", "cart");
    KeyJournal journal = guarding(hooked().bufferSize(40).guardTimeout(Site.PATIENCE), sink);
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    try {
      for (int i = 0; i < 100; i++) {
        cache.set("page:" + i, 0, "v");
      }

      assertThat(cache.set("session:new", 0, "v")).isTrue();
      assertThat(cache.<String>get("session:evicted")).isEqualTo("cart");
      assertThat(journal.stats().dropped()).isEqualTo(60);
    } finally {
      released.complete(null);
    }
  }

  @Test
  void aFloodOfNoreplySetsFailsNoLoginAndNoRepair() throws Exception {
    ScriptedSink sink = site.own(new ScriptedSink(site.pool));
    KeyJournal journal = guarding(site.library(), sink);
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    cache.delete("page:0");
    assertThat(journal.flush(Site.PATIENCE)).isTrue();
    FutureTask<Boolean> flood =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 700_000; i++) {
                cache.setWithNoReply("page:" + i % 10_000, 0, "v");
              }
              return true;
            });
    Threads.start("flood", flood);

    int user = 0;
    do {
      sink.hold("session:evicted" + user, "cart");
      assertThat(cache.set("session:" + user, 0, "v")).isTrue();
      assertThat(cache.<String>get("session:evicted" + user++)).isEqualTo("cart");
    } while (!flood.isDone());

    assertThat(flood.get()).isTrue();
    assertThat(journal.stats().refusedWrites() + journal.stats().inDoubt()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anErrorInTheSenderLosesNothingAndIsCountedForItsJournalAlone(boolean inKafkasOwnThread)
      throws Exception {
    KeyJournal bystander = site.journal();
    KeyJournal journal = site.own(hooked().build());
    MeterRegistry meters = new SimpleMeterRegistry();
    new KeyJournalMetrics(journal).bindTo(meters);
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    cache.set("before", 0, "v");
    site.newEvents(journal);
    AtomicBoolean thrown = new AtomicBoolean();
    Runnable failOnce =
        () -> {
          if (!thrown.getAndSet(true)) {
            throw new OutOfMemoryError("a test's");
          }
        };
    if (inKafkasOwnThread) {
      onAnswer = failOnce;
    } else {
      beforeSending = key -> failOnce.run();
    }

    cache.delete("a");
    cache.delete("b");

    assertThat(site.newSummaries(journal).stream().distinct())
        .containsExactly("DELETE a", "DELETE b");
    assertThat(journal.stats().senderRestarts()).isOne();
    assertThat(meters.get("keyjournal.client.sender.restarts").functionCounter().count()).isOne();
    assertThat(bystander.stats().senderRestarts()).isZero();
  }
}
