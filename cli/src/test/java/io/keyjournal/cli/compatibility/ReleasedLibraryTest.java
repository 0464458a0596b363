package io.keyjournal.cli.compatibility;

import static io.keyjournal.cli.compatibility.Invocation.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.cli.compatibility.Invocation.Node;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An app that still has the library of release 0.1.0, against today's service. */
class ReleasedLibraryTest {
  private static final Pattern NEEDED_BY_THE_LIBRARY =
      Pattern.compile("/(xmemcached|kafka-clients|avro|jackson|slf4j)-[^/]*\\.jar$");

  @Test
  void itsWritesAreListedItsSessionsRepairedAndItsLogoutsFinal(@TempDir Path data)
      throws Exception {
    String pool = TestKafka.newPool().name();
    String options = " --kafka %s --pool %s".formatted(TestKafka.address(), pool);
    try (LocalMemcached cache = LocalMemcached.start();
        Node service =
            new Node(
                "up --guard session:* --servers " + cache.address() + options, "--data", data);
        App app = new App(TestKafka.address(), pool, service.url().toString(), cache.address())) {
      for (String key : List.of("page:1", "page:2", "session:ann", "session:bob")) {
        assertThat(app.call("set " + key + " value-of-" + key)).isEqualTo("true");
      }
      await().until(() -> service.get("/v1/guarded?key=session:bob").path("status").asInt() == 200);
      assertThat(app.call("delete page:2")).isEqualTo("true");
      assertThat(app.call("delete session:bob")).isEqualTo("true");
      await()
          .untilAsserted(
              () -> {
                JsonNode listing = service.get("/v1/keys?source=old-app");
                assertThat(listing.findValuesAsText("key"))
                    .containsExactly("page:1", "session:ann");
              });
      await().until(() -> service.get("/v1/guarded?key=session:ann").path("status").asInt() == 200);

      cache.restart();

      await()
          .untilAsserted(
              () -> assertThat(app.get("session:ann")).isEqualTo("value-of-session:ann"));
      assertThat(app.get("session:bob")).isEqualTo("null");
      assertThat(app.get("page:1")).isEqualTo("null");
      try (TextClient client = new TextClient(cache.server())) {
        assertThat(client.get("session:ann").orElseThrow().ttl()).isBetween(3300L, 3602L);
      }
    }
  }

  /** {@code App.java} in a JVM that has the release's jars, and none of today's. */
  private static final class App implements AutoCloseable {
    private final Process process;

    App(String... arguments) throws IOException {
      String classPath =
          Stream.concat(
                  Stream.of(Samples.FOLDER + "/lib/*"),
                  Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, 0))
                      .filter(NEEDED_BY_THE_LIBRARY.asPredicate()))
              .collect(Collectors.joining(File.pathSeparator));
      process =
          Jvm.command(classPath, Samples.FOLDER + "/App.java", List.of(arguments))
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
    }

    String call(String line) throws IOException {
      BufferedWriter input = process.outputWriter(UTF_8);
      input.write(line + "\n");
      input.flush();
      return process.inputReader(UTF_8).readLine();
    }

    /** A miss for which the vault was late proves nothing, so this asks again. */
    String get(String key) throws IOException {
      while (true) {
        String doubts = call("doubts");
        String value = call("get " + key);
        if (call("doubts").equals(doubts)) {
          return value;
        }
      }
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }
}
