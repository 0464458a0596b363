package io.keyjournal.cli.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.keyjournal.embedded.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The objects that the real helm renders from our chart. */
record Chart(List<JsonNode> objects) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  static final Path HELM = ROOT.resolve("helm");
  static final YAMLMapper YAML = new YAMLMapper();

  /** The script prints the program's path last, after any news of installing it. */
  private static final String PROGRAM =
      ChildProcess.run(new ProcessBuilder(ROOT.resolve(".ci/install-helm").toString()))
          .lines()
          .reduce((earlier, later) -> later)
          .orElseThrow();

  /** Runs a command of helm's on the chart, with one of its sample values and more options. */
  static String helm(List<String> command, String values, String... options) {
    Stream<String> chart =
        Stream.of(HELM.toString(), "--values=" + HELM.resolve("ci/" + values + "-values.yaml"));
    ProcessBuilder process =
        new ProcessBuilder(
            Stream.of(Stream.of(PROGRAM), command.stream(), chart, Stream.of(options))
                .flatMap(part -> part)
                .toList());
    // Whatever cluster the developer uses has no part in this.
    process.environment().put("KUBECONFIG", HELM.resolve("no-cluster").toString());
    return ChildProcess.run(process);
  }

  static Chart render(String values, String... options) throws IOException {
    String text = helm(List.of("template", "keyjournal", "--namespace=shop"), values, options);
    return new Chart(YAML.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll());
  }

  List<JsonNode> all(String kind) {
    return objects.stream().filter(object -> object.path("kind").asText().equals(kind)).toList();
  }

  JsonNode get(String kind, String name) {
    return all(kind).stream()
        .filter(object -> object.at("/metadata/name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("the chart has no " + kind + " " + name));
  }

  /** The names of the objects of a kind whose labels, at a JSON pointer, a selector matches. */
  List<String> selected(JsonNode selector, String labels, String... kinds) {
    return Stream.of(kinds)
        .flatMap(kind -> all(kind).stream())
        .filter(object -> object.at(labels).properties().containsAll(selector.properties()))
        .map(object -> object.at("/metadata/name").asText())
        .toList();
  }
}
