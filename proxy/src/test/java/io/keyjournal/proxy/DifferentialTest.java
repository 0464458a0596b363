package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.ints;
import static io.keyjournal.proxy.RawClient.packet;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Program;
import io.keyjournal.proxy.RawClient.Packet;
import io.keyjournal.recorder.contract.ScriptedSink;
import io.keyjournal.recorder.contract.WriterSite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same bytes go to one server directly and to another through the proxy. */
class DifferentialTest {
  private static final long SEED = Long.getLong("keyjournal.seed", 13);
  private static final int BATCHES = Integer.getInteger("keyjournal.batches", 300);
  private static final int LAST = -1;

  enum Form {
    SERVER,
    POOL,
    GUARDED
  }

  @AutoClose private final WriterSite site = new WriterSite();
  private final Server direct = site.own(LocalMemcached.start("-m", "256")).server();

  private TestProxy start(Form form) throws IOException {
    String server = site.own(LocalMemcached.start("-m", "256")).address();
    return site.own(
        switch (form) {
          case SERVER -> new TestProxy(site, "servers=" + server);
          case POOL ->
              new TestProxy(
                  site,
                  "servers="
                      + server
                      + ","
                      + site.own(LocalMemcached.start("-m", "256")).address());
          case GUARDED ->
              new TestProxy(site, site.own(new ScriptedSink(site.pool)).url(), "servers=" + server);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "SERVER,false",
    "SERVER,true",
    "POOL,false",
    "POOL,true",
    "GUARDED,false",
    "GUARDED,true"
  })
  void randomRequestsGetTheSameReplies(Form form, boolean binary) throws IOException {
    boolean withCas = form == Form.SERVER;
    RandomRequests requests = new RandomRequests(SEED, withCas);
    Random random = new Random(SEED);
    RawClient expected = site.own(new RawClient(direct));
    RawClient actual = site.own(start(form).connect());
    for (int batch = 0; batch < (form == Form.GUARDED ? BATCHES / 3 : BATCHES); batch++) {
      String sent =
          Stream.generate(binary ? requests::binary : requests::text)
              .filter(
                  request ->
                      form != Form.POOL || !request.matches("(?s) ?(lru|stats|slabs|shut).*"))
              .limit(1 + random.nextInt(20))
              .collect(Collectors.joining());
      int cut = random.nextInt(sent.length() + 1);
      assertThat(replies(actual, sent, cut, binary, withCas))
          .as("seed %d, batch %d: %s", SEED, batch, brief(sent))
          .isEqualTo(replies(expected, sent, 0, binary, withCas));
    }
  }

  private static String brief(String bytes) {
    return bytes.replaceAll("(.)\\1{50,}+", "$1...").replace("\r", "\\r");
  }

  private static List<String> replies(
      RawClient client, String requests, int cut, boolean binary, boolean withCas)
      throws IOException {
    String end = binary ? packet(0x0a, LAST, 0, "", "", "") : "mg end Oend\r\n";
    CompletableFuture<Void> sending =
        CompletableFuture.runAsync(
            () -> {
              try {
                client.send(requests.substring(0, cut)).send(requests.substring(cut) + end);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    List<String> replies = new ArrayList<>();
    if (binary) {
      for (Packet reply = client.packet(); reply.opaque() != LAST; reply = client.packet()) {
        replies.add(
            digest(withCas ? reply.toString() : reply.toString().replaceFirst("cas=\\d+", "")));
      }
    } else {
      for (String line = client.through("\n");
          !line.equals("EN Oend\r\n");
          line = client.through("\n")) {
        replies.add(digest(line));
      }
    }
    sending.join();
    return replies;
  }

  private static String digest(String reply) {
    return reply.length() < 200 ? reply : reply.substring(0, 200) + "#" + reply.hashCode();
  }

  @Test
  void whatEndsAConnectionEndsOnlyItsOwn() throws IOException {
    TestProxy proxy = start(Form.SERVER);
    RawClient text = site.own(proxy.connect());
    RawClient binary = site.own(proxy.connect());
    String noop = packet(0x0a, 1, 0, "", "", "");
    for (String last :
        List.of(
            "mn\r\nquit\r\n",
            "POST / HTTP/1.1\r\nflush_all\r\n",
            "x".repeat(3000),
            packet(0x07, 1, 0, "", "", ""),
            packet(0x17, 1, 0, "", "", ""),
            packet(0x00, 1, 0, "", "k".repeat(251), ""),
            packet(0x00, 1, 0, ints(1), "k", ""),
            packet(0x11, 1, 0, "", "k", "v"),
            packet(0x05, 1, 0, ints(1), "k", ""),
            packet(0x0a, 1, 0, "", "k", ""),
            packet(0x08, 1, 0, "xx", "", ""),
            packet(0x00, 1, 0, "", "key", "").replace("\0\0\0\3\0\0\0\1", "\0\0\0\2\0\0\0\1"),
            noop + "text that is as long as a header")) {
      try (RawClient expected = new RawClient(direct);
          RawClient actual = proxy.connect()) {
        assertThat(actual.send(last).rest()).isEqualTo(expected.send(last).rest());
      }
      assertThat(text.ask("set k 0 0 1\r\nv")).isEqualTo("STORED");
      assertThat(binary.send(packet(0x00, 1, 0, "", "k", "")).packet().value()).isEqualTo("v");
    }
    assertThat(proxy.server.status().failed()).isZero();
  }

  @Test
  void memccapablePasses() throws IOException {
    Server proxy = start(Form.SERVER).address;
    List<String> arguments =
        List.of("-h", proxy.host(), "-p", Integer.toString(proxy.port()), "-t", "60");
    assertThat(
            ChildProcess.run(Program.find("memccapable", "libmemcached-tools").command(arguments)))
        .contains("ascii set noreply", "binary getq", "All tests passed");
  }
}
