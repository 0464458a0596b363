package io.keyjournal.cli.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Pool;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.producer.KeyJournalBuilder;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.Scratch;
import io.keyjournal.testkit.TestKafka;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A real sink that guards {@code session:*}, with its journal, and apps that use it. */
final class GuardedSite implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);
  static final String TOKEN = "the-token-of-the-shop-app-0123456789";

  @FunctionalInterface
  interface Step {
    void take(int number) throws Exception;
  }

  final Pool pool = TestKafka.newPool();
  final String servers;
  private final int port = Ports.free();
  private final Path data = Scratch.directory("guard");
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(48);
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private ChildProcess sink;

  GuardedSite(String servers) {
    this.servers = servers;
    try (Journal journal =
        new Journal(JournalConfig.of(TestKafka.address(), pool).withTimeout(PATIENCE))) {
      journal.ensureTopic();
    }
  }

  static GuardedSite on(LocalMemcached memcached) {
    GuardedSite site = new GuardedSite(memcached.address());
    site.startSink();
    return site;
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }

  <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  URI url() {
    return URI.create("http://" + Ports.LOOPBACK + ":" + port);
  }

  ChildProcess sink() {
    return sink;
  }

  void startSink() {
    ProcessBuilder command =
        Jvm.command(
            SinkProcess.class,
            "servers=" + servers,
            "pool=" + pool,
            "data=" + data,
            "kafka.brokers=" + TestKafka.address(),
            "http.port=" + port,
            "tokens.app=" + TOKEN,
            "tokens.admin=admin-" + TOKEN,
            "tokens.read=read-" + TOKEN,
            "guard.match=session:*");
    sink =
        own(ChildProcess.start("the sink", command))
            .await(() -> vaultStatus("session:none") == 404);
  }

  /** 200, 404 or 503, as the sink answers for a key; 0 if it does not. */
  int vaultStatus(String key) {
    URI lookup = url().resolve("/v1/guarded?key=" + URLEncoder.encode(key, UTF_8));
    try {
      return http.send(
              HttpRequest.newBuilder(lookup).header("Authorization", "Bearer " + TOKEN).build(),
              HttpResponse.BodyHandlers.discarding())
          .statusCode();
    } catch (IOException | InterruptedException down) {
      return 0;
    }
  }

  /** Posts JSON as an app in another language would, with apostrophes for quotes. */
  HttpResponse<String> post(String path, String json) throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(url().resolve(path))
            .header("Authorization", "Bearer " + TOKEN)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** The vault answers only once it has read the whole journal, and copied what that names. */
  void awaitCopied(KeyJournal journal, String lastKey) throws InterruptedException {
    assertThat(journal.flush(PATIENCE)).isTrue();
    await().until(() -> vaultStatus(lastKey) == 200);
  }

  KeyJournalBuilder unguardedLibrary() {
    return KeyJournal.builder().kafka(TestKafka.address()).pool(pool.name());
  }

  static KeyJournal library(String kafka, String pool, URI sink) {
    return KeyJournal.builder()
        .kafka(kafka)
        .pool(pool)
        .guard("session:*", sink)
        .token(TOKEN)
        .guardTimeout(PATIENCE)
        .build();
  }

  KeyJournal journal() {
    return own(library(TestKafka.address(), pool.name(), url()));
  }

  static MemcachedClient attach(KeyJournal journal, String servers) throws IOException {
    XMemcachedClientBuilder builder = new XMemcachedClientBuilder(servers);
    builder.setOpTimeout(PATIENCE.toMillis());
    builder.setHealSessionInterval(50);
    return journal.attach(builder);
  }

  /** On a busy machine the vault may be late, which is a counted miss: this asks again. */
  static String read(KeyJournal journal, MemcachedClient cache, String key) throws Exception {
    while (true) {
      long doubts = journal.stats().inDoubt();
      String value = cache.get(key);
      if (value != null || journal.stats().inDoubt() == doubts) {
        return value;
      }
    }
  }

  void inParallel(int from, int to, Step step) throws Exception {
    List<Callable<Void>> steps =
        IntStream.range(from, to)
            .<Callable<Void>>mapToObj(
                number ->
                    () -> {
                      step.take(number);
                      return null;
                    })
            .toList();
    for (Future<Void> done : threads.invokeAll(steps)) {
      done.get();
    }
  }

  @Override
  public void close() throws Exception {
    threads.shutdownNow();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    PrivateFiles.deleteTree(data);
  }
}
