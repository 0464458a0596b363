package io.keyjournal.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/**
 * What the release said about its own samples. A later one must say the same, and may add fields.
 */
final class RecordedAnswers {
  /** The release's {@code bin/keyjournal}, to ask it each question that has no answer yet. */
  static final String RELEASE = System.getProperty("keyjournal.record", "");

  private static final Path FILE = Samples.FOLDER.resolve("answers.json");
  private static final ObjectMapper JSON = new ObjectMapper();

  private static final ObjectNode ANSWERS = load();

  private RecordedAnswers() {}

  private static ObjectNode load() {
    try {
      return (ObjectNode) JSON.readTree(FILE.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The fields that vary with the moment or the machine are left out, at any depth. */
  static void check(String question, JsonNode answer, String... varying) throws IOException {
    JsonNode actual = without(answer, varying);
    if (isToBeRecorded(question)) {
      ANSWERS.set(question, actual);
      save();
    }
    List<String> differences = new ArrayList<>();
    compare("", without(ANSWERS.required(question).deepCopy(), varying), actual, differences);
    assertThat(differences).as("%s: %s", question, actual).isEmpty();
  }

  /** For a service, which may yet be catching up. What is recorded is its settled answer. */
  static void awaitSame(String question, Callable<JsonNode> asking, String... varying) {
    if (isToBeRecorded(question)) {
      AtomicReference<JsonNode> last = new AtomicReference<>(JSON.nullNode());
      Invocation.await()
          .during(Duration.ofSeconds(1))
          .until(
              () -> {
                JsonNode answer = without(asking.call(), varying);
                return answer.equals(last.getAndSet(answer))
                    && answer.path("status").asInt() != 503;
              });
    }
    Invocation.await().untilAsserted(() -> check(question, asking.call(), varying));
  }

  private static boolean isToBeRecorded(String question) {
    return !RELEASE.isEmpty() && !ANSWERS.has(question);
  }

  private static JsonNode without(JsonNode answer, String... fields) {
    if (answer instanceof ObjectNode object) {
      object.remove(List.of(fields));
    }
    answer.forEach(child -> without(child, fields));
    return answer;
  }

  private static void compare(
      String path, JsonNode expected, JsonNode actual, List<String> differences) {
    if (expected.isObject() && actual.isObject()) {
      for (var field : expected.properties()) {
        String name = field.getKey();
        compare(path + "/" + name, field.getValue(), actual.path(name), differences);
      }
    } else if (expected.isArray() && actual.isArray() && expected.size() == actual.size()) {
      for (int i = 0; i < expected.size(); i++) {
        compare(path + "/" + i, expected.get(i), actual.get(i), differences);
      }
    } else if (!expected.equals(actual)) {
      differences.add("%s was %s, and is %s".formatted(path, expected, actual));
    }
  }

  /** One question a line. */
  private static void save() throws IOException {
    Files.writeString(
        FILE,
        ANSWERS.properties().stream()
            .map(entry -> JSON.valueToTree(entry.getKey()) + ": " + entry.getValue())
            .sorted()
            .collect(Collectors.joining(",\n", "{\n", "\n}\n")));
  }
}
