package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static java.util.Optional.empty;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.embedded.Program;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every way to reach a real server, and the message when it is the wrong one. */
class AccessTest {
  @TempDir private static Path directory;

  @BeforeAll
  static void issueCertificates() {
    for (String name : List.of("server", "client")) {
      openssl("ecparam -name prime256v1 -genkey -out " + name + ".key");
      openssl(
          "req -x509 -key %1$s.key -out %1$s.pem -subj /CN=%1$s -addext subjectAltName=IP:127.0.0.1,DNS:cache"
              .formatted(name));
    }
  }

  private static void openssl(String arguments) {
    ProcessBuilder command = Program.find("openssl", "openssl").command(arguments.split(" "));
    try (ChildProcess child =
        ChildProcess.start("openssl", command.directory(directory.toFile()))) {
      assertThat(child.process().onExit().join().exitValue()).as(child.output()).isZero();
    }
  }

  private static LocalMemcached withTls(String moreOptions, String... arguments) {
    String options = "ssl_chain_cert=%1$s/server.pem,ssl_key=%1$s/server.key" + moreOptions;
    Stream<String> tls = Stream.of("-Z", "-o", options.formatted(directory));
    return LocalMemcached.start(Stream.concat(tls, Stream.of(arguments)).toArray(String[]::new));
  }

  private static Tls trustingServer() {
    return trusting("server.pem");
  }

  private static Tls trusting(String ca) {
    return new Tls(file(ca), empty(), empty(), empty());
  }

  private static Tls showing(String certificate, String key) {
    return new Tls(file("server.pem"), file(certificate), file(key), empty());
  }

  private static Optional<Path> file(String name) {
    return Optional.of(directory.resolve(name));
  }

  private static ConnectionSettings as(Login login) {
    return new ConnectionSettings(
        DEFAULT.connectTimeout(), DEFAULT.timeout(), empty(), Optional.of(login));
  }

  @Test
  void tlsChecksTheAuthorityAndTheName() {
    try (LocalMemcached memcached = withTls("")) {
      Server server = memcached.server();
      assertWorks(server, DEFAULT.withTls(trustingServer()));
      Server misnamed = new Server("localhost", server.port());
      assertRefused(misnamed, DEFAULT.withTls(trustingServer()), "TLS handshake", "localhost");
      Tls named = new Tls(file("server.pem"), empty(), empty(), Optional.of("cache"));
      Connection.open(misnamed, DEFAULT.withTls(named)).close();
      assertRefused(server, DEFAULT.withTls(trusting("client.pem")), "TLS handshake");
      assertRefused(server, DEFAULT, "needs TLS");
    }
  }

  @Test
  void aServerCanDemandOurCertificate() {
    try (LocalMemcached memcached = withTls(",ssl_verify_mode=2,ssl_ca_cert=%1$s/client.pem")) {
      Tls known = showing("client.pem", "client.key");
      assertWorks(memcached.server(), DEFAULT.withTls(known));
      assertRefused(memcached.server(), DEFAULT.withTls(trustingServer()), "client certificate");
    }
  }

  @Test
  void tlsFilesThatAreNoPemAreNamed() throws IOException {
    Path junk = Files.writeString(directory.resolve("junk"), "not a certificate");
    try (LocalMemcached memcached = LocalMemcached.start()) {
      for (Tls tls :
          List.of(trusting("junk"), trusting("junk-missing"), showing("client.pem", "junk"))) {
        assertThatThrownBy(() -> Connection.open(memcached.server(), DEFAULT.withTls(tls)))
            .isInstanceOf(BadInputException.class)
            .hasMessageContaining(junk.toString());
      }
    }
  }

  @Test
  void tlsToAPlainServerIsNamed() {
    try (LocalMemcached memcached = LocalMemcached.start()) {
      ConnectionSettings settings =
          DEFAULT.withTls(trustingServer()).withTimeout(Duration.ofSeconds(2));
      assertRefused(memcached.server(), settings, "does not speak TLS");
    }
  }

  @Test
  void aPasswordIsGivenOnlyToAServerThatAsks() throws IOException {
    Path theirs = Files.writeString(directory.resolve("users"), "ops:pa:ss\n");
    Path ours = Files.writeString(directory.resolve("mine"), "\uFEFF# cache\r\n\r\nops:pa:ss \r\n");
    ConnectionSettings settings = as(Login.read(ours));
    assertThat(settings.toString()).doesNotContain("pa:ss");
    try (LocalMemcached locked = LocalMemcached.start("-Y", theirs.toString());
        LocalMemcached open = LocalMemcached.start()) {
      assertWorks(locked.server(), settings);
      assertRefused(locked.server(), DEFAULT, "needs a password");
      assertRefused(locked.server(), as(new Login("ops", "no")), "refuses the user");
      assertThat(CrawlTest.list(open.server(), settings)).isEmpty();
    }
  }

  @Test
  void aServerThatNeedsSaslIsNamed() {
    Server server = new Server(Ports.LOOPBACK, Ports.free());
    String options = "-S -u %s -l %s".formatted(System.getProperty("user.name"), server);
    ProcessBuilder command = LocalMemcached.program().command(options.split(" "));
    command.environment().put("SASL_CONF_PATH", directory.toString());
    try (ChildProcess memcached =
        ChildProcess.start("memcached", command).awaitListening(server.resolve())) {
      assertRefused(server, DEFAULT, "needs SASL");
    }
  }

  @Test
  void aUnixSocketWorks() {
    Server socket = Server.parse(directory.resolve("socket").toString());
    try (LocalMemcached memcached = LocalMemcached.startAt(socket)) {
      assertWorks(memcached.server(), DEFAULT);
    }
  }

  @Test
  void ipv6Works() {
    try (LocalMemcached memcached = LocalMemcached.startAt(new Server("::1", Ports.free()))) {
      assertWorks(memcached.server(), DEFAULT);
    }
  }

  @Test
  void aRaisedItemSizeIsUsed() {
    try (LocalMemcached memcached = LocalMemcached.start("-I", "8m");
        Connection connection = Connection.open(memcached.server(), DEFAULT)) {
      connection.add(Item.of(Key.of("k"), 0, Deadline.NEVER, new byte[8_000_000]), new Answers());
      assertThat(connection.get(Key.of("k")).orElseThrow().size()).isEqualTo(8_000_000);
    }
  }

  @Test
  void aServerAtItsLimitOfConnectionsSaysSo() {
    List<Connection> held = new ArrayList<>();
    try (LocalMemcached memcached = withTls(",maxconns_fast", "-t", "1", "-c", "30")) {
      ConnectionSettings settings = DEFAULT.withTls(trustingServer());
      assertThatThrownBy(
              () -> {
                while (held.size() < 30) {
                  held.add(Connection.open(memcached.server(), settings));
                }
              })
          .isExactlyInstanceOf(UnavailableException.class)
          .hasMessageContaining("limit of connections (-c)");
    } finally {
      held.forEach(Connection::close);
    }
  }

  @Test
  void itemsThatExtstoreMovedToDiskAreListedAndRead() {
    String options =
        "ext_page_size=8,ext_path=%s/ext:64m,ext_wbuf_size=2,ext_item_age=1".formatted(directory);
    byte[] value = new byte[5000];
    new Random(1).nextBytes(value);
    try (LocalMemcached memcached = LocalMemcached.start("-o", options);
        TextClient app = new TextClient(memcached.server());
        Connection connection = Connection.open(memcached.server(), DEFAULT)) {
      app.set("k", 0, 0, value);
      await().atMost(Duration.ofMinutes(1)).until(() -> app.stat("extstore_objects_written") == 1);

      assertThat(CrawlTest.list(memcached.server(), DEFAULT))
          .extracting(Crawl.Entry::size)
          .containsExactly(5000);
      assertThat(connection.get(Key.of("k")).orElseThrow().value()).isEqualTo(value);
    }
  }

  @Test
  void readingLargeValuesFromDiskEvictsNothing() {
    String options = "ext_page_size=64,ext_path=%s/large:512m".formatted(directory);
    try (LocalMemcached memcached = LocalMemcached.start("-m", "64", "-o", options);
        TextClient app = new TextClient(memcached.server());
        Connection connection = Connection.open(memcached.server(), DEFAULT)) {
      for (int i = 0; i < 350; i++) {
        app.set("large:" + i, 0, 0, new byte[700_000]);
        long written = i;
        // Memory holds about 85 of them, and the disk must keep up with the rest.
        await()
            .pollInSameThread()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(1))
            .atMost(Duration.ofSeconds(30))
            .until(
                () -> app.stat("extstore_objects_written") + app.stat("evictions") > written - 85);
      }
      List<Crawl.Entry> listed = CrawlTest.list(memcached.server(), DEFAULT);
      long evictions = app.stat("evictions");
      List<Key> read = new ArrayList<>();
      Item.Handler handler = Item.Handler.ofHits(item -> read.add(item.key()));

      listed.forEach(entry -> connection.fetch(entry, handler));
      listed.forEach(entry -> connection.fetch(entry.key(), handler));
      connection.await();

      assertThat(app.stat("get_extstore")).isGreaterThan(100);
      assertThat(app.stat("evictions")).isEqualTo(evictions);
      assertThat(read).hasSize(2 * listed.size());
    }
  }

  @Test
  void aWarmRestartIsTheSameRunAndAKillIsNot() {
    try (LocalMemcached memcached = LocalMemcached.start("-e", directory + "/memory")) {
      ServerStats first = stats(memcached);
      await().until(() -> stats(memcached).time() > first.time() + 1);
      memcached.restartWarm();
      ServerStats warm = stats(memcached);
      memcached.restart();

      assertThat(warm.run()).isEqualTo(first.run());
      assertThat(warm.run())
          .as("as 0.1.0 stored it")
          .isEqualTo(new Run(first.pid(), first.run().startedAt()));
      assertThat(warm.countsOnFrom(first)).isFalse();
      assertThat(stats(memcached).run()).isNotEqualTo(first.run());
    }
  }

  @Test
  void aMemoryFileThatIsNotReusedStartsAnotherRun() {
    ServerStats first;
    try (LocalMemcached small = LocalMemcached.start("-e", directory + "/resized", "-m", "64")) {
      first = stats(small);
      await().until(() -> stats(small).time() > first.time() + 1);
      small.stopWarm();
    }
    try (LocalMemcached large = LocalMemcached.start("-e", directory + "/resized", "-m", "128")) {
      assertThat(stats(large).run()).isNotEqualTo(first.run());
    }
  }

  private static ServerStats stats(LocalMemcached memcached) {
    try (Connection connection = Connection.open(memcached.server(), DEFAULT)) {
      return connection.opened();
    }
  }

  @Test
  void anAbsentServerIsUnreachable() {
    assertRefused(new Server(Ports.LOOPBACK, Ports.free()), DEFAULT, "unreachable", "refused");
    assertRefused(Server.parse(directory + "/none"), DEFAULT, "unreachable", "No such file");
  }

  /** Large values go both ways at once, and many keys are listed. */
  private static void assertWorks(Server server, ConnectionSettings settings) {
    byte[] value = new byte[1_000_000];
    new Random(1).nextBytes(value);
    List<Boolean> intact = new ArrayList<>();
    try (Connection connection = Connection.open(server, settings)) {
      for (int i = 0; i < 5000; i++) {
        connection.add(Item.of(Key.of("k" + i), 0, Deadline.NEVER, new byte[1]), new Answers());
      }
      for (int i = 0; i < 6; i++) {
        connection.set(Item.of(Key.of("k" + i), 0, Deadline.NEVER, value), new Answers());
        connection.fetch(
            Key.of("k0"),
            Item.Handler.ofHits(item -> intact.add(Arrays.equals(item.value(), value))));
      }
      connection.await();
    }
    assertThat(intact).hasSize(6).containsOnly(true);
    assertThat(CrawlTest.list(server, settings)).hasSize(5000);
  }

  private static void assertRefused(Server server, ConnectionSettings settings, String... words) {
    assertThatThrownBy(() -> Connection.open(server, settings))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(server.name())
        .hasMessageContainingAll(words);
  }
}
