package io.keyjournal.server;

import static io.keyjournal.server.Api.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.thread.Threads;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TestKafka;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node in a small heap, which would end at its first {@link OutOfMemoryError}. */
class OverloadTest {
  private static final Resources OPEN = new Resources();

  @TempDir private static Path directory;
  private static Api api;

  @BeforeAll
  static void start() {
    LocalMemcached server = OPEN.add(LocalMemcached.start());
    Settings settings =
        Settings.shared(directory, server.address(), TestKafka.newPool())
            .set("guard.match", "session:*")
            .set("reconcile.every", "never");
    ChildProcess node = OPEN.add(settings.spawn("up", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
    api = settings.api();
    api.awaitReady();
    SharedService.store(api, server, List.of("session:kept"));
    eventually().untilAsserted(() -> api.get("/v1/guarded?key=session:kept").ok());
    SharedService.store(api, server, SharedService.numbered("k".repeat(240), 10_000));
    api.awaitCount("match=k*", 10_000);
    assertThat(node.process().isAlive()).isTrue();
  }

  @AfterAll
  static void stop() {
    OPEN.close();
  }

  private static void loginsRepairsAndProbesGoOn() {
    api.get("/healthz").ok();
    api.post("/v1/events", "[{'op':'delete','key':'session:ended'}]").ok();
    // The vault is in doubt while it is behind; only a refusal for want of room is wrong.
    Api.Answer repair = api.get("/v1/guarded?key=session:kept");
    assertThat(repair.text()).doesNotContain("too many");
    eventually().untilAsserted(() -> api.get("/v1/guarded?key=session:kept").ok());
  }

  private static Socket send(String start) throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(1024);
    socket.connect(new InetSocketAddress(api.url().getHost(), api.url().getPort()));
    socket.getOutputStream().write(start.getBytes(UTF_8));
    return socket;
  }

  @Test
  void aFloodOfFullBatchesIsPartlyRefused() {
    String batch =
        Collections.nCopies(10_000, "{'op':'delete','key':'" + "p".repeat(70) + "'}").toString();
    List<CompletableFuture<Api.Answer>> posts =
        IntStream.range(0, 100)
            .mapToObj(n -> Threads.call("flood", () -> api.post("/v1/events", batch)))
            .toList();
    do {
      loginsRepairsAndProbesGoOn();
    } while (!posts.stream().allMatch(CompletableFuture::isDone));

    assertThat(posts.stream().map(CompletableFuture::join))
        .anyMatch(answer -> answer.status() == 200)
        .anyMatch(answer -> answer.status() == 503)
        .allMatch(answer -> answer.status() == 200 || answer.header("Retry-After").equals("1"));
    api.post("/v1/events", batch).ok();
  }

  @Test
  void aBodyOfTinyValuesIsRefusedBeforeItIsBound() {
    api.post("/v1/events", Collections.nCopies(2_000_000, "{}").toString()).problem(413);
  }

  @Test
  void stalledSendersBeyondTheLimitOfConnectionsLoseTheirsAndHoldUpNobody() throws IOException {
    String head = " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 8000000\r\n\r\n[";
    try (Resources stalled = new Resources();
        Socket oldest = send("POST /v1/events" + head)) {
      api.get("/healthz").ok();
      for (int i = 0; i < 1200; i++) {
        stalled.add(send(i % 2 == 0 ? "POST /v1/events" + head : "GET /healthz HT"));
      }
      loginsRepairsAndProbesGoOn();
      api.get("/v1/keys").ok();
      oldest.setSoTimeout(20_000);
      assertThat(oldest.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void listingsThatNobodyReadsAreBoundedAndGiveTheirRoomBack() throws IOException {
    try (Resources stalled = new Resources()) {
      String listing = "GET /v1/keys?limit=10000 HTTP/1.1\r\nHost: localhost\r\n\r\n";
      for (int i = 0; i < 12; i++) {
        stalled.add(send(listing));
      }
      eventually().until(() -> api.get("/v1/keys?limit=10000").text().contains("large answers"));
      loginsRepairsAndProbesGoOn();
      api.get("/v1/keys").ok();
    }
    eventually().untilAsserted(() -> api.get("/v1/keys?limit=10000").ok());
  }

  @Test
  void longPollsCannotTakeEveryThread() throws IOException {
    String job = api.submit("{'type':'snapshot','rate':1}");
    String poll = "GET /v1/jobs/" + job + "?wait=25 HTTP/1.1\r\nHost: localhost\r\n\r\n";
    try (Resources waiting = new Resources()) {
      for (String each : Stream.generate(() -> poll).limit(300).toList()) {
        waiting.add(send(each));
      }
      // The check's own request may have held a thread while the others came, so one more comes.
      eventually()
          .until(
              () -> {
                waiting.add(send(poll));
                return api.get("/v1/jobs/" + job + "?wait=1").status() == 503;
              });
      loginsRepairsAndProbesGoOn();
      api.send("DELETE", "/v1/jobs/" + job, "").ok();
      api.awaitJob(job, "cancelled");
    }
  }
}
