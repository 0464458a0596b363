package io.keyjournal.cli.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keyjournal.api.Job;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.Route;
import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.embedded.Program;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TestPostgres;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.Pem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs an index node, a sink, a proxy and the restore Job as the chart renders them all. */
@Tag("helm")
class ReleaseTest {
  private static final String POD_LABELS = "/spec/template/metadata/labels";
  private static final String ADMIN = "admin-0123456789abcdef";
  private static final String POOL = TestKafka.newPool().name();
  private static final String SINK_URL = "--url=https://keyjournal-sink.shop.svc:8711";

  private record Node(Pod pod, int port, ChildProcess process) {}

  @TempDir static Path folder;
  private static final List<Node> nodes = new ArrayList<>();
  private static LocalMemcached memcached;
  private static Chart chart;
  private static HttpClient http;
  private static Server proxy;
  private static String sinkUrl = SINK_URL;

  @BeforeAll
  static void install() throws IOException {
    memcached = LocalMemcached.start();
    createSecrets();
    chart =
        Chart.render(
            "full",
            "--set=pool=" + POOL,
            "--set=servers={" + memcached.address() + "}",
            "--set=kafka.brokers={" + TestKafka.address() + "}",
            // A scheduled snapshot that fell due in mid-test would be the one restored.
            "--set=schedules.snapshot=0 0 29 2 *,schedules.increment=0 1 29 2 *");
    SSLFactory tls =
        SSLFactory.builder()
            .withTrustMaterial(PemUtils.loadTrustMaterial(secret("keyjournal-tls", "ca.crt")))
            .build();
    http = HttpClient.newBuilder().sslContext(tls.getSslContext()).build();
    for (JsonNode workload : chart.all("StatefulSet")) {
      nodes.add(start(workload, Map.of()));
    }
    sinkUrl = "--url=https://127.0.0.1:" + nodes.get(1).port();
    proxy = Server.parse("127.0.0.1:" + Ports.free());
    nodes.add(
        start(
            chart.get("Deployment", "keyjournal-proxy"),
            Map.of("KEYJOURNAL_PROXY_LISTEN", proxy.name())));
    for (Node node : nodes) {
      node.process().await(() -> passes(node, "readinessProbe"));
    }
  }

  @AfterAll
  static void uninstall() {
    nodes.forEach(node -> node.process().close());
    memcached.close();
  }

  private static void createSecrets() throws IOException {
    Files.writeString(secret("keyjournal-tokens", "admin"), ADMIN + "\n");
    Files.writeString(secret("keyjournal-tokens", "app"), "app-0123456789abcdef");
    Files.writeString(secret("keyjournal-tokens", "read"), "read-0123456789abcdef");
    Files.writeString(secret("keyjournal-databases", "store"), TestPostgres.newUrl());
    Files.writeString(secret("keyjournal-databases", "vault"), TestPostgres.newUrl());
    for (String file : List.of("client.properties", "proxy.properties")) {
      Files.writeString(secret("keyjournal-kafka", file), "security.protocol=PLAINTEXT");
    }
    String request =
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=keyjournal -addext subjectAltName=IP:127.0.0.1"
            + " -keyout tls.key -out tls.crt";
    Path cert = secret("keyjournal-tls", "tls.crt");
    ChildProcess.run(
        Program.find("openssl", "openssl")
            .command(request.split(" ", 0))
            .directory(cert.getParent().toFile()));
    Files.copy(cert, secret("keyjournal-tls", "ca.crt"));
  }

  private static Path secret(String name, String key) throws IOException {
    return Files.createDirectories(folder.resolve(name)).resolve(key);
  }

  private static Pod pod(JsonNode workload) throws IOException {
    return new Pod(chart, workload, folder, Files.createTempDirectory(folder, "pod"));
  }

  private static Node start(JsonNode workload, Map<String, String> variables) throws IOException {
    Pod pod = pod(workload);
    int port = Ports.free();
    ProcessBuilder command =
        pod.command(Map.of("--metrics-port=8711", "--metrics-port=" + port, SINK_URL, sinkUrl));
    command.environment().putAll(variables);
    command.environment().put("KEYJOURNAL_HTTP_HOST", "127.0.0.1");
    command.environment().put("KEYJOURNAL_HTTP_ADVERTISED_HOST", "127.0.0.1");
    command.environment().put("KEYJOURNAL_HTTP_PORT", String.valueOf(port));
    return new Node(pod, port, ChildProcess.start(workload.at("/metadata/name").asText(), command));
  }

  /** Calls what a probe or a monitor's endpoint describes. Empty unless the answer is 200. */
  private static Optional<String> call(Node node, JsonNode endpoint, String token) {
    assertThat(endpoint.get("port")).isEqualTo(node.pod().container().at("/ports/0/name"));
    String scheme = endpoint.get("scheme").asText().toLowerCase(Locale.ROOT);
    URI url = URI.create(scheme + "://127.0.0.1:" + node.port() + endpoint.get("path").asText());
    HttpRequest request =
        HttpRequest.newBuilder(url).header("Authorization", "Bearer " + token).build();
    return http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .thenApply(answer -> Optional.of(answer.body()).filter(body -> answer.statusCode() == 200))
        .exceptionally(notListening -> Optional.empty())
        .join();
  }

  private static boolean passes(Node node, String probe) {
    return call(node, node.pod().container().get(probe).get("httpGet"), "none").isPresent();
  }

  private static ConditionFactory eventually() {
    return Awaitility.await().atMost(Duration.ofMinutes(2)).pollDelay(Duration.ZERO);
  }

  @Test
  void everyProbePasses() {
    assertThat(nodes)
        .hasSize(3)
        .allMatch(node -> passes(node, "startupProbe") && passes(node, "livenessProbe"));
  }

  @Test
  void eachSelectorPicksItsOwnPodsAndNeverTheRestoreJob() {
    assertThat(pods(chart.get("Service", "keyjournal").at("/spec/selector")))
        .containsExactly("keyjournal-index", "keyjournal-sink")
        .isEqualTo(pods(chart.get("Service", "keyjournal-nodes").at("/spec/selector")));
    assertThat(pods(chart.get("Service", "keyjournal-sink").at("/spec/selector")))
        .containsExactly("keyjournal-sink");
    assertThat(pods(chart.get("Service", "keyjournal-proxy").at("/spec/selector")))
        .containsExactly("keyjournal-proxy");
    assertThat(
            Stream.of("StatefulSet", "Deployment", "PodDisruptionBudget")
                .flatMap(kind -> chart.all(kind).stream()))
        .hasSize(6)
        .allSatisfy(
            object ->
                assertThat(pods(object.at("/spec/selector/matchLabels")))
                    .containsExactly(object.at("/metadata/name").asText()));
    JsonNode monitored = chart.get("ServiceMonitor", "keyjournal").at("/spec/selector");
    JsonNode among = monitored.at("/matchExpressions/0");
    assertThat(among.get("values"))
        .flatMap(
            value -> {
              ObjectNode labels = monitored.get("matchLabels").deepCopy();
              labels.set(among.get("key").asText(), value);
              return chart.selected(labels, "/metadata/labels", "Service");
            })
        .containsExactly("keyjournal-nodes", "keyjournal-proxy");
  }

  private static List<String> pods(JsonNode selector) {
    return chart.selected(selector, POD_LABELS, "StatefulSet", "Deployment", "Job");
  }

  @Test
  void theMonitorScrapesEveryMetricAndLabelThatTheAlertsUse() throws IOException {
    JsonNode rules = chart.get("PrometheusRule", "keyjournal").get("spec");
    assertThat(rules)
        .isEqualTo(Chart.YAML.readTree(Chart.HELM.resolve("alerts/rules.yaml").toFile()));
    JsonNode endpoint = chart.get("ServiceMonitor", "keyjournal").at("/spec/endpoints/0");
    JsonNode reference = endpoint.at("/authorization/credentials");
    String token =
        Files.readString(secret(reference.get("name").asText(), reference.get("key").asText()));

    eventually()
        .untilAsserted(
            () -> {
              List<String> samples =
                  nodes.stream()
                      .flatMap(node -> call(node, endpoint, token).orElse("").lines())
                      .toList();
              assertThat(rules.findValuesAsText("expr"))
                  .isNotEmpty()
                  .allSatisfy(rule -> isFedBy(rule, samples));
            });
  }

  private static void isFedBy(String rule, List<String> samples) {
    List<String> labels = words("pool|server|cause|type", rule).map(label -> label + "=").toList();
    assertThat(words("keyjournal_\\w+", rule))
        .isNotEmpty()
        .allSatisfy(
            metric ->
                assertThat(samples.stream().filter(line -> line.startsWith(metric + "{")))
                    .as(metric)
                    .anyMatch(line -> labels.stream().allMatch(line::contains)));
  }

  private static Stream<String> words(String pattern, String text) {
    return Pattern.compile("\\b(" + pattern + ")\\b")
        .matcher(text)
        .results()
        .map(MatchResult::group);
  }

  @Test
  void aSessionSetThroughTheDeploymentIsRepairedThroughTheSidecar() throws IOException {
    int port = Ports.free();
    Pod pod = pod(Chart.YAML.readTree(Chart.HELM.resolve("examples/sidecar.yaml").toFile()));
    ProcessBuilder command =
        pod.command(
            Map.of(
                "--listen=11211",
                "--listen=" + port,
                "--pool=shop",
                "--pool=" + POOL,
                "--servers=memcached-0.memcached,memcached-1.memcached",
                "--servers=" + memcached.address(),
                "--kafka=kafka:9092",
                "--kafka=" + TestKafka.address(),
                SINK_URL,
                sinkUrl));
    ProcessBuilder probe =
        new ProcessBuilder(
            pod.container()
                .at("/startupProbe/exec/command")
                .valueStream()
                .map(word -> word.asText().replace("11211", String.valueOf(port)))
                .toList());
    try (ChildProcess sidecar = ChildProcess.start("sidecar", command);
        TextClient client = new TextClient(proxy)) {
      client.set("session:1", 600, "ann");
      sidecar.awaitListening(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      ChildProcess.run(probe);
      memcached.restart();
      try (TextClient app = new TextClient(Server.parse("127.0.0.1:" + port))) {
        assertThat(app.get("session:1")).map(TextClient.Item::text).contains("ann");
      }
      // As a kubelet ends it. One that was killed would make the next restore partial.
      sidecar.signal("TERM");
      eventually().until(() -> !sidecar.process().isAlive());
    }
  }

  @Test
  void theRestoreJobPutsBackWhatItsValuesSelect() throws IOException {
    List<String> keys = List.of("Shop.1", "Shop.2", "$(cart)1", "other");
    try (TextClient client = new TextClient(memcached.server())) {
      keys.forEach(key -> client.set(key, 0, "value"));
    }
    String url = "https://127.0.0.1:" + nodes.get(0).port();
    SSLContext trust =
        Pem.context(
            Optional.of(secret("keyjournal-tls", "ca.crt")), Optional.empty(), Optional.empty());
    takeSnapshot(
        new ApiClient(
            url,
            ApiClient.Options.DEFAULT.withToken(Optional.of(ADMIN)).withTls(Optional.of(trust))));
    memcached.restart();

    Pod job = pod(chart.get("Job", "keyjournal-restore-monday"));
    ChildProcess.run(job.command(Map.of("--url=https://keyjournal.shop.svc:8711", "--url=" + url)));
    try (TextClient client = new TextClient(memcached.server())) {
      assertThat(keys)
          .filteredOn(key -> client.get(key).isPresent())
          .containsExactly("Shop.1", "$(cart)1");
    }
  }

  private static void takeSnapshot(ApiClient service) {
    JobRequest request = SnapshotRequest.FULL;
    ApiRequest job =
        ApiRequest.ofJob(
            Route.JOB,
            service.call(new ApiRequest(Route.SUBMIT_JOB).withJson(request), Job.class).id());
    Job ended =
        eventually().until(() -> service.call(job, Job.class), now -> now.state().isFinished());
    assertThat(ended.state()).as(ended.error()).isEqualTo(Job.State.DONE);
  }
}
