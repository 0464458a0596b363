package io.keyjournal.server;

import static io.keyjournal.server.Api.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.api.Role;
import io.keyjournal.core.Pool;
import io.keyjournal.embedded.Ports;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.server.cluster.Membership;
import io.keyjournal.testkit.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sink passes {@code /v1/count} on to whoever is in the group of index nodes. */
class NodeProofTest {
  private static final String OLD = "old-0123456789abcdef";
  private static final String NEW = "new-0123456789abcdef";

  private final Pool pool = TestKafka.newPool();
  private final Resources open = new Resources();
  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final String noServer = "127.0.0.1:" + Ports.free();
  @TempDir private Path directory;

  private record Reply(int status, String text) {}

  @AfterEach
  void stop() {
    open.close();
  }

  private Settings node(String name, String tokens) throws IOException {
    return Settings.shared(directory.resolve(name), noServer, pool)
        .set("tokens.admin-file", Files.writeString(directory.resolve(name + ".tokens"), tokens))
        .set("reconcile.every", "never");
  }

  private Api serve(Settings settings, Role role) {
    open.add(ServiceNode.serve(settings.config(), role));
    return settings.api();
  }

  /** Joins the index nodes, and notes all that it is sent. */
  private void standIn(Settings beside, Function<String, Reply> toChallenge) throws IOException {
    HttpServer http =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    http.createContext("/", call -> answer(call, body -> new Reply(200, "{\"count\":7}")));
    http.createContext("/internal/v1/proof", call -> answer(call, toChallenge));
    http.start();
    open.<AutoCloseable>add(() -> http.stop(0));
    URI url = URI.create("http://127.0.0.1:" + http.getAddress().getPort());
    JournalConfig kafka = beside.config().journal().orElseThrow();
    Membership member =
        open.add(new Membership(kafka, pool.kafkaName("jobs"), Role.INDEX, url, fatal -> {}));
    eventually().until(member::hasJoined);
  }

  private void answer(HttpExchange call, Function<String, Reply> toBody) throws IOException {
    String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
    heard.add(call.getRequestHeaders().entrySet() + body);
    Reply reply = toBody.apply(body);
    call.sendResponseHeaders(reply.status, 0);
    call.getResponseBody().write(reply.text.getBytes(UTF_8));
    call.close();
  }

  @Test
  void aMemberThatRelaysOrMirrorsTheChallengeGetsNoToken() throws IOException {
    Settings settings = node("sink", OLD);
    Api sink = serve(settings, Role.SINK);
    standIn(
        settings,
        challenge ->
            heard.size() == 1
                ? new Reply(200, sink.post("/internal/v1/proof", challenge).text())
                : new Reply(200, challenge.replaceFirst("s\":\\[(.*)]", "\":$1")));

    for (int i = 0; i < 2; i++) {
      assertThat(sink.as(OLD).get("/v1/count").problem(503)).contains("does not prove");
    }
    assertThat(heard).hasSize(2).noneMatch(request -> request.contains(OLD));
  }

  @Test
  void aNodeFromBeforeProofsIsTrustedOnlyIfTheOperatorNamesIt() throws IOException {
    Settings settings = node("wary", OLD);
    Api wary = serve(settings, Role.SINK);
    standIn(settings, challenge -> new Reply(404, "{}"));

    assertThat(wary.as(OLD).get("/v1/count").problem(503)).contains("http.peers");
    assertThat(heard).noneMatch(request -> request.contains(OLD));

    Api told = serve(node("told", OLD).set("http.peers", "127.0.0.1:*"), Role.SINK);
    assertThat(told.as(OLD).get("/v1/count").ok().get("count").asInt()).isEqualTo(7);
  }

  @Test
  void oneSharedTokenIsEnough() throws IOException {
    Api sink = serve(node("sink", NEW + "\n" + OLD), Role.SINK);
    serve(node("index", OLD), Role.INDEX);

    eventually().untilAsserted(() -> sink.as(OLD).get("/v1/count").ok());
  }
}
