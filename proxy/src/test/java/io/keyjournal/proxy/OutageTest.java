package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.ints;
import static io.keyjournal.proxy.RawClient.packet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Lease;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.Ports;
import io.keyjournal.recorder.contract.ScriptedSink;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What clients meet while a server, the vault or Kafka is away. */
class OutageTest {
  private static final String NO_KAFKA = "kafka.brokers=127.0.0.1:" + Ports.free();
  private static final URI AWAY = URI.create("http://" + new Server(Ports.LOOPBACK, Ports.free()));

  @AutoClose private final WriterSite site = new WriterSite();

  private ScriptedSink sink() throws IOException {
    return site.own(new ScriptedSink(site.pool));
  }

  private static void awaitRequests(TestProxy proxy, int count) {
    await().atMost(WriterSite.PATIENCE).until(() -> proxy.server.status().requests() == count);
  }

  @Test
  void requestsWaitForARestartAndThoseUnderWayAreSentAgain() throws IOException {
    ScriptedSink sink = sink();
    sink.hold("session:1", "cart");
    TestProxy proxy = site.own(new TestProxy(site, sink.url()));
    RawClient early = site.own(proxy.connect());
    RawClient late = site.own(proxy.connect());
    site.memcached.pause();
    early.send("get page session:1\r\nset session:2 0 0 1\r\nv\r\n");
    awaitRequests(proxy, 2);
    site.memcached.kill();
    await().atMost(WriterSite.PATIENCE).until(() -> !proxy.reachesAll());
    late.send(packet(0x02, 1, 0, ints(0, 0), "lock", "1"));
    awaitRequests(proxy, 3);

    site.memcached.restart();

    assertThat(early.through("STORED\r\n"))
        .isEqualTo("VALUE session:1 0 4\r\ncart\r\nEND\r\nSTORED\r\n");
    assertThat(late.packet().status()).isZero();
  }

  @Test
  void aServerThatStaysAwayOrSilentClosesItsClientsAndItsWritesAreUncertain() throws IOException {
    TestProxy proxy = site.own(new TestProxy(site, "proxy.hold=200ms", "proxy.timeout=1s"));
    site.memcached.pause();
    assertThat(site.own(proxy.connect()).send("mn\r\nincr a 1\r\nmn\r\n").rest())
        .isEqualTo("MN\r\n");
    site.memcached.kill();
    assertThat(site.own(proxy.connect()).send("delete b\r\n").rest()).isEmpty();
    assertThat(site.own(proxy.connect()).send("get c\r\n").rest()).isEmpty();

    assertThat(proxy.server.recorder().deliveredWithin(WriterSite.PATIENCE).join()).isTrue();
    assertThat(site.newEvents()).map(WriterSite::summary).containsExactly("UPDATE a?", "DELETE b?");
    site.memcached.restart();
    await().atMost(WriterSite.PATIENCE).until(proxy::reachesAll);
    assertThat(site.own(proxy.connect()).ask("get c")).isEqualTo("END");
  }

  @Test
  void aVaultThatIsAwayIsNoMissUnlessTheProxyFailsOpen() throws IOException {
    TestProxy proxy = site.own(new TestProxy(site, AWAY));
    for (String read :
        List.of(
            "get page session:1\r\n",
            "gat 60 session:1\r\n",
            "mg session:1 v q\r\nmn\r\n",
            packet(0x0d, 1, 0, "", "session:1", "") + packet(0x0a, 2, 0, "", "", ""))) {
      assertThat(site.own(proxy.connect()).send(read).rest()).isEmpty();
    }
    assertThat(site.own(proxy.connect()).ask("add session:1 0 0 1\r\nv"))
        .startsWith("SERVER_ERROR");
    assertThat(site.stranger().get("session:1")).isEmpty();

    RawClient writer = site.own(proxy.connect());
    assertThat(writer.ask("set session:1 0 0 0\r\n")).contains("read it again first");
    assertThat(writer.ask("set session:2 0 0 0\r\n")).isEqualTo("STORED");
    site.stranger().set("session:1", 0, "cart");
    assertThat(writer.ask("mg session:1")).isEqualTo("HD");
    assertThat(writer.ask("set session:1 0 0 0\r\n")).isEqualTo("STORED");
    assertThat(writer.ask("delete session:1")).isEqualTo("DELETED");

    TestProxy open = site.own(new TestProxy(site, AWAY, "proxy.fail-open=true"));
    assertThat(site.own(open.connect()).ask("get session:1")).isEqualTo("END");
  }

  @Test
  void aClientThatTimesOutOnAReadMayNotSetTheKeyUntilItHasReadIt() throws IOException {
    ScriptedSink sink = sink();
    sink.hold("session:1", "cart");
    TestProxy proxy = site.own(new TestProxy(site, sink.url()));
    RawClient impatient = site.own(proxy.connect());
    sink.duringNextLookup(
        () -> {
          Thread.sleep(AwaitedReads.LEAST_TIMEOUT.toMillis());
          impatient.close();
          return true;
        });
    impatient.send("get session:1\r\n");
    awaitRequests(proxy, 1);
    await().atMost(WriterSite.PATIENCE).until(() -> proxy.server.status().connections() == 0);

    RawClient next = site.own(proxy.connect());
    assertThat(next.ask("set session:1 0 0 0\r\n")).contains("read it again first");
    assertThat(next.ask("mg session:1 s")).isEqualTo("HD s4");
    assertThat(next.ask("set session:1 0 0 0\r\n")).isEqualTo("STORED");
  }

  @Test
  void withoutKafkaOnlyGuardedWritesFailUnlessTheProxyFailsOpen() throws IOException {
    URI sink = sink().url();
    TestProxy proxy =
        site.own(new TestProxy(site, sink, NO_KAFKA, "kafka.timeout=1s", "proxy.timeout=2s"));
    TestProxy open =
        site.own(
            new TestProxy(
                site,
                sink,
                NO_KAFKA,
                "kafka.timeout=1s",
                "proxy.timeout=2s",
                "proxy.fail-open=true"));
    site.stranger().set("session:3", 0, "ended");
    RawClient refused = site.own(proxy.connect()).send("set session:1 0 0 1\r\nv\r\n");
    RawClient quiet = site.own(proxy.connect()).send("delete session:3 noreply\r\n");
    RawClient allowed = site.own(open.connect()).send("set session:2 0 0 1\r\nv\r\n");

    assertThat(site.own(proxy.connect()).ask("set page 0 0 1\r\nv")).isEqualTo("STORED");
    assertThat(refused.line()).startsWith("SERVER_ERROR");
    assertThat(quiet.rest()).isEmpty();
    assertThat(site.stranger().get("session:1")).isEmpty();
    assertThat(site.stranger().get("session:3")).as("a logout is made all the same").isEmpty();
    assertThat(allowed.line()).isEqualTo("STORED");
  }

  @Test
  void aLibraryThatHasLeasedAKeyCreatesItWithoutASecondRepair() throws IOException {
    RawClient library = site.own(site.own(new TestProxy(site, AWAY)).connect());
    String lease = TextRequest.textOf(Lease.newValue());
    for (int key = 0; key < 1000; key++) {
      library.send(
          "add session:%d %d 9 %d noreply\r\n%s\r\n"
              .formatted(key, Lease.FLAGS, Lease.SIZE, lease));
    }
    assertThat(library.ask("mn")).isEqualTo("MN");
    assertThat(site.stranger().delete("session:0")).isTrue();

    assertThat(library.ask("add session:0 0 0 1\r\nv")).isEqualTo("STORED");
    assertThat(library.ask("add session:other 0 0 1\r\nv")).startsWith("SERVER_ERROR");
  }

  @Test
  void aKeyThatOnlyBase64CanNameIsRepairedAndItsLeaseIsNeverSeen() throws IOException {
    ScriptedSink sink = sink();
    sink.hold("session:a b", "cart");
    RawClient client = site.own(site.own(new TestProxy(site, sink.url())).connect());
    String key = Base64.getEncoder().encodeToString(TextLine.bytesOf("session:a b"));
    String lease = TextRequest.textOf(Lease.newValue());
    assertThat(
            site.stranger()
                .ask("ms %s %d b F%d\r\n%s".formatted(key, Lease.SIZE, Lease.FLAGS, lease)))
        .isEqualTo("HD");

    assertThat(client.ask("mg " + key + " b s k")).isEqualTo("HD s4 k" + key + " b");
  }
}
