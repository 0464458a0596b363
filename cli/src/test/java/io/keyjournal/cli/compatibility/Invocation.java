package io.keyjournal.cli.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keyjournal.cli.Cli;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.TestS3;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One run of a command: today's in this JVM or, while answers are recorded, the release's. */
final class Invocation {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final CompletableFuture<Runnable> stop = new CompletableFuture<>();
  private final FutureTask<Integer> status;

  private Invocation(List<String> arguments) {
    Callable<Integer> run =
        RecordedAnswers.RELEASE.isEmpty() ? () -> runHere(arguments) : () -> runRelease(arguments);
    status = new FutureTask<>(run);
    new Thread(status).start();
  }

  /** Words are split at spaces, and the further arguments are not. */
  private static Invocation start(String words, Object... more) {
    Stream<Object> arguments = Stream.concat(Stream.of(words.split(" ", 0)), Stream.of(more));
    return new Invocation(
        Stream.concat(arguments, Stream.of("--json")).map(Object::toString).toList());
  }

  /** Runs a command to its end, and returns its exit status and what it printed. */
  static JsonNode run(String words, Object... more) throws Exception {
    Invocation command = start(words, more);
    return answer(command.status.get(), command.out.toString(UTF_8));
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .pollDelay(Duration.ZERO);
  }

  private int runHere(List<String> arguments) {
    Terminal terminal =
        new Terminal(InputStream.nullInputStream(), out, err, Map.of(), stop::complete);
    return Cli.run(terminal, arguments.toArray(String[]::new));
  }

  private int runRelease(List<String> arguments) throws IOException, InterruptedException {
    List<String> line = new ArrayList<>(List.of(RecordedAnswers.RELEASE));
    line.addAll(arguments);
    ProcessBuilder command =
        new ProcessBuilder(line).redirectError(ProcessBuilder.Redirect.DISCARD);
    command.environment().putAll(TestS3.shared().environment());
    Process process = command.start();
    stop.complete(process.toHandle()::destroy);
    process.getInputStream().transferTo(out);
    return process.waitFor();
  }

  private static JsonNode answer(int status, String body) throws IOException {
    return JSON.createObjectNode().put("status", status).set("body", JSON.readTree(body));
  }

  /** A node that {@code up} or {@code serve} runs. */
  static final class Node implements AutoCloseable {
    private final int port = Ports.free();
    private final HttpClient http = HttpClient.newHttpClient();
    private final Invocation command;

    Node(String words, Object... more) {
      command = start(words + " --port " + port, more);
      await().until(() -> command.status.isDone() || command.out.size() > 0);
      assertThat(command.out.toString(UTF_8)).as("%s", command.err).contains(url().toString());
    }

    URI url() {
      return URI.create("http://" + Ports.LOOPBACK + ":" + port);
    }

    /** The status and the body of the answer. */
    JsonNode get(String path) throws IOException, InterruptedException {
      HttpResponse<String> response =
          http.send(
              HttpRequest.newBuilder(url().resolve(path)).build(),
              HttpResponse.BodyHandlers.ofString());
      return answer(response.statusCode(), response.body());
    }

    @Override
    public void close() {
      command.stop.join().run();
      await().until(command.status::isDone);
    }
  }
}
