package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.Ports;
import io.keyjournal.embedded.Program;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.recorder.contract.ScriptedSink;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Notice.Heartbeat;
import io.keyjournal.testkit.TcpProxy;
import io.keyjournal.testkit.TestClock;
import io.keyjournal.testkit.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The app reaches Kafka through a proxy, TLS and SASL; the test reads on a plain listener. */
class KafkaFaultsTest {
  private static EmbeddedKafka broker;
  private static TcpProxy network;
  private static Path certificate;

  private final Site site = new Site(broker.address());

  @BeforeAll
  static void startBroker(@TempDir Path data, @TempDir Path secrets) throws IOException {
    String request =
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=kafka -addext subjectAltName=IP:127.0.0.1"
            + " -keyout key -out certificate";
    ChildProcess.run(
        Program.find("openssl", "openssl")
            .command(request.split(" ", 0))
            .directory(secrets.toFile()));
    certificate = secrets.resolve("certificate");
    Path keyStore =
        Files.writeString(
            secrets.resolve("store"),
            Files.readString(secrets.resolve("key")) + Files.readString(certificate));
    int plain = Ports.free();
    int controller = Ports.free();
    Server secured = new Server(Ports.LOOPBACK, Ports.free());
    network = new TcpProxy(secured);
    String client = "CLIENT://127.0.0.1:" + plain;
    broker =
        EmbeddedKafka.start(
            data,
            plain,
            Map.of(
                "listeners",
                client + ",APP://" + secured + ",CONTROLLER://127.0.0.1:" + controller,
                "advertised.listeners",
                client + ",APP://" + network.server(),
                "controller.quorum.voters",
                "1@127.0.0.1:" + controller,
                "listener.security.protocol.map",
                "CLIENT:PLAINTEXT,APP:SASL_SSL,CONTROLLER:PLAINTEXT",
                "listener.name.app.ssl.keystore.type",
                "PEM",
                "listener.name.app.ssl.keystore.location",
                keyStore.toString(),
                "auto.create.topics.enable",
                "true",
                "listener.name.app.sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.app.plain.sasl.jaas.config",
                login("user_shop=\"secret\"")));
  }

  @AfterAll
  static void stopBroker() {
    network.close();
    broker.close();
  }

  @AfterEach
  void close() throws Exception {
    network.heal();
    site.close();
  }

  private static String login(String options) {
    return "org.apache.kafka.common.security.plain.PlainLoginModule required " + options + ";";
  }

  private static Map<String, String> access(String password) {
    return Map.of(
        "security.protocol",
        "SASL_SSL",
        "ssl.truststore.type",
        "PEM",
        "ssl.truststore.location",
        certificate.toString(),
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        login("username=\"shop\" password=\"" + password + "\""));
  }

  private KeyJournalBuilder library(String password) {
    return site.library().kafka(network.server().name()).kafkaSettings(access(password));
  }

  private static void write(MemcachedClient cache, int from, int to) throws Exception {
    for (int i = from; i < to; i++) {
      assertThat(cache.set("k" + i, 0, "v")).isTrue();
    }
  }

  private static List<String> sets(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> "SET k" + i).toList();
  }

  @Test
  void eventsWaitForAKafkaThatIsDownAtTheStart() throws Exception {
    network.cut();
    KeyJournal journal = site.own(library("secret").build());
    write(site.attach(journal, Protocol.Text), 0, 500);
    assertThat(journal.flush(Duration.ofMillis(50))).isFalse();

    network.heal();
    assertThat(site.newSummaries(journal)).isEqualTo(sets(0, 500));
  }

  /** Short producer timeouts stand in for an outage of minutes. */
  @Test
  void eventsOutlastAnOutageThatTheProducerGivesUpOn() throws Exception {
    Map<String, String> impatient =
        Map.of("linger.ms", "0", "request.timeout.ms", "1000", "delivery.timeout.ms", "1000");
    KeyJournal journal = site.own(library("secret").kafkaSettings(impatient).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    write(cache, 0, 1);
    site.newEvents(journal);

    network.cut();
    write(cache, 1, 500);
    assertThat(journal.flush(Duration.ofMillis(1500))).isFalse();
    network.heal();

    assertThat(site.newSummaries(journal).stream().distinct()).isEqualTo(sets(1, 500));
    assertThat(journal.stats().gaps()).isZero();
  }

  @Test
  void whatOverflowsTheBufferIsCountedAndDeclaredAsAGap() throws Exception {
    network.stall();
    KeyJournal journal = site.own(library("secret").bufferSize(100).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    for (int i = 0; i < 350; i += 50) {
      write(cache, i, i + 50);
      assertThat(journal.flush(Duration.ZERO)).isFalse();
    }
    assertThat(journal.stats().dropped()).isEqualTo(250);

    network.heal();
    List<Event> events = site.newEvents(journal);
    assertThat(events.subList(0, 100)).extracting(Site::summary).isEqualTo(sets(0, 100));
    assertThat(events.subList(100, events.size()))
        .singleElement()
        .isInstanceOfSatisfying(Marker.Gap.class, gap -> assertThat(gap.events()).isEqualTo(250));
    write(cache, 350, 351);
    assertThat(site.newSummaries(journal)).isEqualTo(sets(350, 351));
  }

  @Test
  void aWrongPasswordOrABrokerWithoutAnAddressFailsNoCall() throws Exception {
    // No resolver is asked for a name in brackets: it is an address or nothing.
    for (KeyJournalBuilder broken :
        List.of(library("wrong"), site.library().kafka("[:::1]:9092"))) {
      try (KeyJournal journal = broken.closeTimeout(Duration.ofMillis(200)).build()) {
        write(site.attach(journal, Protocol.Text), 0, 10);
        assertThat(journal.flush(Duration.ofMillis(300))).isFalse();
        assertThat(journal.stats().buffered()).isEqualTo(10);
      }
    }
    assertThat(site.newEvents()).isEmpty();
  }

  @Test
  void aServiceReadsOverTlsAndSaysWhenItDoesNotTrustTheBroker() {
    JournalConfig config =
        JournalConfig.of(network.server().name(), site.pool).withTimeout(Site.PATIENCE);
    Journal trusting = site.own(new Journal(config.withClientSettings(access("secret"))));
    Event flush = new Marker.Flush("a:1", 5, 5, "shop");
    trusting.publisher().publish(flush);
    List<Event> read = new ArrayList<>();
    site.own(trusting.read(trusting.start()))
        .readTo(trusting.end(), (partition, event) -> read.add(event), Progress.NONE);
    assertThat(read).containsExactly(flush);

    Map<String, String> wary = new HashMap<>(access("secret"));
    wary.keySet().removeIf(setting -> setting.startsWith("ssl."));
    assertThatThrownBy(site.own(new Journal(config.withClientSettings(wary)))::end)
        .hasMessageContaining("unable to find valid certification path");
  }

  @Test
  void aSettingThatKafkaWouldRefuseIsRefusedAtOnce() {
    assertThatThrownBy(() -> site.library().kafkaSettings(Map.of("security.protocol", "TLS")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("security.protocol");
  }

  private static boolean hasGapFor(List<Event> events, String key) {
    return events.stream()
        .anyMatch(event -> event instanceof Marker.Gap gap && gap.keys().matches(Key.of(key)));
  }

  /** The outage is longer than two heartbeats. */
  @Test
  void heartbeatsNeitherPileUpInAnOutageNorOvertakeItsEvents() throws Exception {
    KeyJournal journal = site.own(library("secret").build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    write(cache, 0, 1);
    site.newEvents(journal);

    network.stall();
    write(cache, 1, 2);
    long written = System.currentTimeMillis();
    assertThat(journal.flush(Heartbeat.EVERY.multipliedBy(2).plusMillis(500))).isFalse();
    long healed = System.currentTimeMillis();
    network.heal();

    List<Event> events = new ArrayList<>();
    await()
        .atMost(Site.PATIENCE)
        .until(
            () -> {
              events.addAll(site.newEvents());
              return site.heartbeats().stream().anyMatch(beat -> beat.time() >= healed);
            });
    assertThat(events).extracting(Site::summary).containsExactly("SET k1");
    assertThat(site.heartbeats()).noneMatch(beat -> beat.time() > written && beat.time() < healed);
  }

  @Test
  void anAppThatClosesWhileKafkaIsDownDoesNotSayThatItClosed() throws Exception {
    KeyJournal journal = site.own(library("secret").closeTimeout(Duration.ofMillis(200)).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    write(cache, 0, 1);
    site.newEvents(journal);

    network.cut();
    cache.delete("k0");
    journal.close();
    network.heal();

    assertThat(site.newEvents()).isEmpty();
    assertThat(site.heartbeats()).isNotEmpty().noneMatch(Heartbeat::closing);
  }

  @Test
  void eventsFromBeforeKafkaFirstAnsweredGetItsTimeAlsoAcrossAStep() throws Exception {
    network.cut();
    TestClock clock = TestClock.running();
    clock.advance(Duration.ofMinutes(10));
    KeyJournal journal = site.own(library("secret").clock(clock).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    long before = System.currentTimeMillis();
    int inAnHour = (int) (before / 1000 + 3600);
    cache.set("relative", 60, "v");
    clock.advance(Duration.ofMinutes(-20));
    cache.set("absolute", inAnHour, "v");
    cache.touch("relative", 60);
    long after = System.currentTimeMillis();
    network.heal();

    List<Command> events = site.newCommands(journal);
    assertThat(events)
        .extracting(Site::summary)
        .containsExactly("SET relative", "SET absolute", "TOUCH relative");
    assertThat(events)
        .allSatisfy(event -> assertThat(event.time()).isBetween(before - 2000, after + 2000));
    assertThat(events)
        .extracting(event -> event.deadline().epochMillis())
        .containsExactly(
            events.get(0).time() + 60_000, inAnHour * 1000L, events.get(2).time() + 60_000);
  }

  private KeyJournalBuilder guarded(ScriptedSink sink) {
    return library("secret").guard("session:*", sink.url()).guardTimeout(Duration.ofMillis(300));
  }

  @Test
  void aGuardedWriteFailsAndChangesNothingWhileKafkaIsDown() throws Exception {
    network.cut();
    KeyJournal journal = site.own(guarded(site.own(new ScriptedSink(site.pool))).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    site.stranger().set("session:1", 0, "old");

    assertThatThrownBy(() -> cache.set("session:1", 0, "new"))
        .isInstanceOf(MemcachedException.class)
        .hasMessageContaining("Kafka did not answer within 300 ms");
    assertThatThrownBy(() -> cache.delete("session:1")).isInstanceOf(MemcachedException.class);

    assertThat(cache.<String>get("session:1")).isEqualTo("old");
    assertThat(cache.set("page", 0, "unguarded")).isTrue();
    assertThat(journal.stats().refusedWrites()).isEqualTo(2);
    network.heal();
    assertThat(site.newSummaries(journal))
        .containsExactlyInAnyOrder("INTENT session:1", "WITHDRAWN session:1", "SET page")
        .containsSubsequence("INTENT session:1", "WITHDRAWN session:1");
  }

  @Test
  void anInterruptedGuardedWriteIsWithdrawnAtOnceAndNeverSent() throws Exception {
    network.cut();
    ScriptedSink sink = site.own(new ScriptedSink(site.pool));
    KeyJournal journal = site.own(guarded(sink).guardTimeout(Site.PATIENCE).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> cache.set("session:1", 0, "v"))
        .isInstanceOf(InterruptedException.class);

    assertThat(journal.stats().buffered()).isEqualTo(2);
    network.heal();
    assertThat(site.newSummaries(journal))
        .containsExactly("INTENT session:1", "WITHDRAWN session:1");
    assertThat(site.stranger().get("session:1")).isEmpty();
  }

  @Test
  void anOverflowSaysWhetherItTookAnyEventOfAGuardedKey() throws Exception {
    ScriptedSink sink = site.own(new ScriptedSink(site.pool));
    KeyJournal journal = site.own(guarded(sink).bufferSize(20).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    site.stranger().set("session:1", 0, "cart");
    for (int touches : List.of(3, 10)) {
      network.stall();
      write(cache, 0, 50);
      for (int i = 0; i < touches; i++) {
        cache.touch("session:1", 600);
      }
      network.heal();

      List<Event> events = site.newEvents(journal);
      assertThat(events).extracting(Site::summary).contains("TOUCH session:1");
      assertThat(hasGapFor(events, "session:1")).isEqualTo(touches == 10);
      assertThat(hasGapFor(events, "k49")).isTrue();
    }
  }

  @Test
  void anAppWaitsForTheTopicRatherThanHaveTheBrokerMakeIt() throws Exception {
    JournalConfig config =
        JournalConfig.of(broker.address(), TestKafka.newPool()).withTimeout(Site.PATIENCE);
    Journal topic = site.own(new Journal(config));
    KeyJournal journal = site.own(library("secret").pool(config.pool().name()).build());
    write(site.attach(journal, Protocol.Text), 0, 1);

    assertThat(journal.flush(Duration.ofSeconds(2))).isFalse();
    assertThat(topic.topics().describe(config.topic())).isEmpty();
    topic.ensureTopic();
    assertThat(journal.flush(Site.PATIENCE)).isTrue();
  }

  @Test
  void writingThroughDeclaresOneGapAndMeanwhileTrustsNoCopy() throws Exception {
    network.cut();
    ScriptedSink sink = site.own(new ScriptedSink(site.pool));
    sink.hold("session:1", "old");
    KeyJournal journal = site.own(guarded(sink).writeThrough(true).build());
    MemcachedClient cache = site.attach(journal, Protocol.Text);

    cache.delete("session:1");
    for (int i = 2; i < 50; i++) {
      assertThat(cache.set("session:" + i, 0, "v")).isTrue();
    }

    assertThat(cache.<String>get("session:1")).isNull();
    assertThat(journal.stats().unannouncedWrites()).isEqualTo(49);
    network.heal();
    List<Event> events = site.newEvents(journal);
    assertThat(hasGapFor(events, "session:49")).isTrue();
    assertThat(hasGapFor(events, "page")).isFalse();
    assertThat(events)
        .extracting(Site::summary)
        .contains("DELETE session:1", "SET session:49")
        .containsOnlyOnce("Gap")
        .endsWith("Gap");
  }
}
