package io.keyjournal.cli.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyjournal.cli.Main;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.Php;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The proxy as its users start it, in a process of its own with a heap of 256 MB. */
class ProxyCommandTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int USERS = 40;

  private final Pool pool = TestKafka.newPool();
  private final Server address = new Server(Ports.LOOPBACK, Ports.free());
  private final int httpPort = Ports.free();
  @AutoClose private final LocalMemcached memcached = LocalMemcached.start("-m", "8");

  private ChildProcess keyjournal(String line) {
    String common =
        " --kafka %s --pool %s --set proxy.timeout=60s --set proxy.hold=60s --set kafka.timeout=60s";
    String[] arguments = (line + common.formatted(TestKafka.address(), pool)).split(" ", 0);
    List<String> jvm = List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    ChildProcess child =
        ChildProcess.start("keyjournal", Jvm.command(jvm, Main.class, List.of(arguments)));
    return child.await(() -> child.output().contains(address + " for " + memcached.address()));
  }

  private String http(String path) throws IOException {
    try (InputStream in = URI.create("http://127.0.0.1:" + httpPort + path).toURL().openStream()) {
      return new String(in.readAllBytes(), US_ASCII);
    }
  }

  /** One request for each user, each on a new connection, with PHP's stock session handler. */
  private String visit(String page) {
    return Php.run(
        """
        ob_start();
        for ($user = 0; $user < %d; $user++) {
          session_id("user$user");
          if (@session_start()) { %s session_write_close(); } else { echo "!"; }
        }
        """
            .formatted(USERS, page),
        "session.save_handler=memcached",
        "session.save_path=" + address,
        "session.use_cookies=0");
  }

  @Test
  void phpSessionsOutliveEvictionAndARestartAndLogoutsStay(@TempDir Path data) throws Exception {
    String up = "up --proxy %s=%s --guard memc.sess.key.* --data %s --port %d";
    try (ChildProcess service =
            keyjournal(up.formatted(address.port(), memcached.address(), data, httpPort));
        TextClient stranger = new TextClient(memcached.server())) {
      assertThat(visit("$_SESSION['visits'] = 1;")).isEmpty();
      assertThat(visit("if ($user % 2) session_destroy();")).isEmpty();
      String count = "echo isset($_SESSION['visits']) ? ++$_SESSION['visits'] : '-';";

      String filler = "x".repeat(11);
      for (int round = 0; stranger.stat("evictions") < 100_000; round++) {
        int from = round * 10_000;
        stranger.ask(
            String.join(
                    "",
                    IntStream.range(from, from + 10_000)
                        .mapToObj(
                            i ->
                                "set memc.other.%08d 0 0 11 noreply\r\n%s\r\n".formatted(i, filler))
                        .toList())
                + "mn");
      }
      assertThat(visit(count)).as(service.output()).isEqualTo("2-".repeat(USERS / 2));
      assertThat(http("/metrics")).containsPattern("proxy_guarded_misses_total.*repaired.* [1-9]");

      long before = requests();
      memcached.kill();
      CompletableFuture<String> during = CompletableFuture.supplyAsync(() -> visit(count));
      await().atMost(PATIENCE).until(() -> requests() > before);
      memcached.restart();
      assertThat(during.join()).as(service.output()).isEqualTo("3-".repeat(USERS / 2));

      theLibraryIsGuardedThroughTheProxyToo();
    }
  }

  private void theLibraryIsGuardedThroughTheProxyToo() throws Exception {
    try (KeyJournal journal =
        KeyJournal.builder()
            .kafka(TestKafka.address())
            .pool(pool.name())
            .guard("memc.sess.key.*", URI.create("http://127.0.0.1:" + httpPort))
            .guardTimeout(PATIENCE)
            .build()) {
      XMemcachedClientBuilder builder = new XMemcachedClientBuilder(address.name());
      builder.setOpTimeout(PATIENCE.toMillis());
      MemcachedClient cache = journal.attach(builder);
      assertThat(cache.set("memc.sess.key.java", 600, "cart")).isTrue();
      assertThat(cache.delete("memc.sess.key.user0")).isTrue();

      memcached.restart();

      assertThat(cache.<String>get("memc.sess.key.java")).isEqualTo("cart");
      assertThat(cache.<String>get("memc.sess.key.user0")).isNull();
      assertThat(cache.add("memc.sess.key.user0", 600, "new")).isTrue();
    }
  }

  private long requests() throws IOException {
    return (long)
        Double.parseDouble(
            http("/metrics").replaceAll("(?s).*proxy_requests_total\\{.*?} (\\S+).*", "$1"));
  }

  @Test
  void phpFailsRatherThanStartAnEmptySessionWhileTheVaultIsAway() {
    String proxy = "proxy --listen %s=%s --guard memc.sess.key.* --url 127.0.0.1:%d";
    try (ChildProcess unused = keyjournal(proxy.formatted(address, memcached.address(), httpPort));
        TextClient stranger = new TextClient(memcached.server())) {
      assertThat(visit("echo 'empty';")).isEqualTo("!".repeat(USERS));
      assertThat(stranger.get("memc.sess.key.user0")).isEmpty();
    }
  }

  @Test
  void itServesTenThousandConnectionsAndDeliversTheJournalWhenItIsStopped() throws IOException {
    List<Socket> clients = new ArrayList<>();
    String line =
        "proxy --listen %s=%s --metrics-port %d".formatted(address, memcached.address(), httpPort);
    try (Journal journal =
        new Journal(JournalConfig.of(TestKafka.address(), pool).withTimeout(PATIENCE))) {
      journal.ensureTopic();
      try (ChildProcess proxy = keyjournal(line)) {
        for (int i = 0; i < 10_000; i++) {
          clients.add(new Socket(address.host(), address.port()));
          clients
              .get(i)
              .getOutputStream()
              .write(("set k" + i + " 0 0 1\r\nv\r\n").getBytes(US_ASCII));
        }
        for (Socket client : clients) {
          assertThat(client.getInputStream().readNBytes(8)).asString().isEqualTo("STORED\r\n");
        }
        assertThat(http("/readyz")).contains("ready");
        assertThat(http("/metrics")).containsPattern("proxy_connections.* 10000");

        clients
            .get(0)
            .getOutputStream()
            .write("delete k noreply\r\n".repeat(5000).getBytes(US_ASCII));
        proxy.signal("TERM");
        assertThat(proxy.process().onExit()).succeedsWithin(PATIENCE);
      } finally {
        for (Socket client : clients) {
          client.close();
        }
      }
      List<Event> events = new ArrayList<>();
      try (JournalReader reader = journal.read(journal.start())) {
        reader.readTo(journal.end(), (partition, event) -> events.add(event), Progress.NONE);
      }
      assertThat(events.stream().filter(Command.class::isInstance).count()).isEqualTo(15_000);
    }
  }
}
