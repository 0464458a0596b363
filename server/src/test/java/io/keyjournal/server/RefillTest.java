package io.keyjournal.server;

import static io.keyjournal.server.Api.eventually;
import static io.keyjournal.server.SharedService.holds;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.api.Role;
import io.keyjournal.core.Pool;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefillTest {
  private final Pool pool = TestKafka.newPool();
  private final Resources open = new Resources();
  private final LocalMemcached server = open.add(LocalMemcached.start());
  private final List<String> keys = SharedService.numbered("k:", 40);
  @TempDir private Path directory;

  @BeforeEach
  void snapshotAndStop() {
    set(keys);
    snapshot();
  }

  @AfterEach
  void stop() {
    open.close();
  }

  private void set(List<String> names) {
    try (TextClient client = new TextClient(server.server())) {
      names.forEach(key -> client.set(key, 0, "v"));
    }
  }

  private void snapshot() {
    try (ServiceNode node = ServiceNode.serve(settings("a").config(), Role.SINK)) {
      new Api(node.url()).run("{'type':'snapshot'}", "done");
    }
  }

  private Settings settings(String name) {
    return Settings.shared(directory.resolve(name), server.address(), pool)
        .set("store", directory.resolve("store"));
  }

  private Api refilling(Settings settings) {
    open.add(ServiceNode.serve(settings.set("refill-on-restart", true).config(), Role.SINK));
    return settings.api();
  }

  /** Newest first. */
  private static List<String> states(Api api) {
    JsonNode jobs = api.get("/v1/jobs?type=restore").ok().get("jobs");
    return jobs.valueStream().map(job -> job.get("state").asText()).toList();
  }

  private void awaitRefilled() {
    eventually().until(() -> keys.stream().allMatch(key -> holds(server, key)));
  }

  @Test
  void followsARestartThatNobodySawOnceThoughASnapshotCameFirst() {
    server.restart();
    set(SharedService.numbered("other:", 40));
    snapshot();

    Api api = refilling(settings("a").set("jobs.keep-for", "1s"));
    refilling(settings("b").set("jobs.keep-for", "1s"));

    awaitRefilled();
    eventually().during(Duration.ofSeconds(4)).until(() -> states(api).equals(List.of("done")));
  }

  @Test
  void waitsForTheServerAndFollowsASecondRestartDuringTheRefill() {
    server.kill();
    Api api = refilling(settings("a").set("schedules.rate", 40));
    api.awaitReady();
    server.restart();
    eventually().until(() -> keys.stream().anyMatch(key -> holds(server, key)));

    server.restart();

    awaitRefilled();
    eventually().until(() -> states(api).size() > 1 && states(api).get(0).equals("done"));
  }

  @Test
  void triesAgainAfterAFailure() throws IOException {
    Path data;
    try (Stream<Path> files = Files.walk(directory.resolve("store"))) {
      data =
          files
              .filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0)
              .filter(file -> !file.getFileName().toString().contains("manifest"))
              .findFirst()
              .orElseThrow();
    }
    Path away = Files.move(data, directory.resolve("away"));
    server.restart();
    Api api = refilling(settings("a"));
    eventually().until(() -> states(api).contains("failed"));

    Files.move(away, data);

    awaitRefilled();
  }
}
