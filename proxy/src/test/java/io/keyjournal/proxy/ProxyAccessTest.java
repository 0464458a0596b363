package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.packet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.embedded.Program;
import io.keyjournal.recorder.contract.WriterSite;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.Pem;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A proxy is never more open than the server behind it. */
class ProxyAccessTest {
  @AutoClose private final WriterSite site = new WriterSite();
  @TempDir Path directory;

  @Test
  void clientsLogInAsTheyWouldToTheServer() throws IOException {
    Path users = Files.writeString(directory.resolve("users"), "app:secret\n");
    LocalMemcached locked = site.own(LocalMemcached.start("-Y", users.toString()));
    TestProxy proxy =
        site.own(
            new TestProxy(site, "servers=" + locked.address(), "memcached.login-file=" + users));
    RawClient direct = site.own(new RawClient(locked.server()));
    RawClient client = site.own(proxy.connect());

    for (String request :
        List.of(
            "get k",
            "flush_all",
            packet(0x00, 1, 0, "", "k", ""),
            "set x 0 0 3\r\napp",
            "set x 0 0 9\r\napp wrong",
            "set x 0 0 10\r\napp secret",
            "set k 0 0 1\r\nv",
            "mg x")) {
      assertThat(client.ask(request)).isEqualTo(direct.ask(request));
    }
    assertThat(client.ask("mg k s")).isEqualTo("HD s1");
    assertThat(client.ask("verbosity 0")).isEqualTo("OK");
    assertThat(client.ask("slabs automove 1")).isEqualTo("OK");
    assertThat(site.own(proxy.connect()).ask("mg k s")).isEqualTo("CLIENT_ERROR unauthenticated");

    TestProxy without =
        site.own(new TestProxy(site, "servers=" + locked.address(), "proxy.hold=0s"));
    assertThat(site.own(without.connect()).send("set x 0 0 10\r\napp secret\r\n").rest()).isEmpty();
    assertThat(site.own(without.connect()).send("get k\r\n").rest()).isEmpty();
  }

  @Test
  void unixSocketsWorkOnBothSidesAndArePrivate() throws IOException {
    Server behind = Server.parse(directory.resolve("server").toString());
    site.own(LocalMemcached.startAt(behind));
    Path path = directory.resolve("proxy");
    Server address = Server.parse(path.toString());
    ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address.resolve()).close();
    TestProxy proxy = site.own(new TestProxy(site, "servers=" + behind, "proxy.listen=" + path));

    try (SocketChannel hasty = SocketChannel.open(address.resolve())) {
      hasty.write(
          RawClient.buffer("set k 0 0 1 noreply\r\n0\r\n" + "incr k 1 noreply\r\n".repeat(999)));
    }

    TextClient client = site.own(new TextClient(address));
    Awaitility.await()
        .atMost(WriterSite.PATIENCE)
        .until(() -> client.get("k").filter(item -> item.text().equals("999")).isPresent());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
        .isEqualTo("rw-------");
    assertThatThrownBy(() -> new TestProxy(site, "proxy.listen=" + path))
        .hasMessageContaining("in use");
    proxy.close();
    assertThat(path).doesNotExist();
  }

  @Test
  void itCannotBeItsOwnServerUnderAnotherName() {
    int port = Ports.free();
    assertThatThrownBy(
            () -> new TestProxy(site, "proxy.listen=" + port, "servers=localhost:" + port))
        .hasMessageContaining("in front of itself");
  }

  @Test
  void tlsWorksOnBothSidesAndCannotBeLeftOutOnTheNetwork() throws IOException {
    Path cert = directory.resolve("cert.pem");
    Path key = directory.resolve("key.pem");
    String issue =
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout %s -out %s"
            + " -subj /CN=cache -addext subjectAltName=IP:127.0.0.1";
    ChildProcess.run(
        Program.find("openssl", "openssl").command(issue.formatted(key, cert).split(" ", 0)));
    String options = "ssl_chain_cert=%s,ssl_key=%s,ssl_ca_cert=%1$s,ssl_verify_mode=2";
    LocalMemcached server =
        site.own(LocalMemcached.start("-Z", "-o", options.formatted(cert, key)));
    List<String> behind =
        List.of(
            "servers=" + server.address(),
            "memcached.tls.ca-file=" + cert,
            "memcached.tls.cert-file=" + cert,
            "memcached.tls.key-file=" + key);
    String[] front = {
      "proxy.tls.cert-file=" + cert, "proxy.tls.key-file=" + key, "proxy.tls.ca-file=" + cert
    };
    TestProxy proxy = site.own(start(behind, front));

    RawClient known = secure(proxy, cert, Optional.of(key));
    assertThat(known.ask("set k 0 0 500000\r\n" + "v".repeat(500_000))).isEqualTo("STORED");
    assertThat(known.send("get k\r\n").through("END\r\n")).hasSizeGreaterThan(500_000);
    assertThatThrownBy(() -> secure(proxy, cert, Optional.empty()).ask("mg k"))
        .isInstanceOf(IOException.class);
    assertThat(site.own(proxy.connect()).send("mg k s\r\n").rest()).doesNotContain("HD");

    // Both are refused before anything is bound.
    String everywhere = "proxy.listen=0.0.0.0:" + Ports.free();
    assertThatThrownBy(() -> start(behind, everywhere)).hasMessageContaining("proxy.tls.cert-file");
    assertThatThrownBy(() -> start(behind, everywhere, front[0], front[1]))
        .hasMessageContaining("proxy.tls.ca-file");
  }

  private TestProxy start(List<String> settings, String... more) {
    return new TestProxy(
        site, Stream.concat(settings.stream(), Stream.of(more)).toArray(String[]::new));
  }

  private RawClient secure(TestProxy proxy, Path cert, Optional<Path> key) throws IOException {
    return site.own(
        new RawClient(
            Pem.context(Optional.of(cert), key.map(shown -> cert), key)
                .getSocketFactory()
                .createSocket(proxy.address.host(), proxy.address.port())));
  }
}
