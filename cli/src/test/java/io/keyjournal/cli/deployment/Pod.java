package io.keyjournal.cli.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.cli.Main;
import io.keyjournal.testkit.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Does for a rendered workload what a kubelet would: it fills the volumes, sets the variables and
 * expands the arguments. A directory stands for the container's root, and loopback for its network.
 */
final class Pod {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\((\\w+)\\)");

  private final Chart chart;
  private final JsonNode spec;
  private final Path secrets;
  private final Path root;
  private final Map<String, String> variables = new HashMap<>();

  /** Each Secret is a folder under {@code secrets}, with a file for each key. */
  Pod(Chart chart, JsonNode workload, Path secrets, Path root) throws IOException {
    this.chart = chart;
    this.secrets = secrets;
    this.root = root;
    spec = workload.at("/spec/template/spec");
    for (JsonNode variable : container().path("env")) {
      boolean podName =
          variable.at("/valueFrom/fieldRef/fieldPath").asText().equals("metadata.name");
      variables.put(
          variable.get("name").asText(),
          podName
              ? workload.at("/metadata/name").asText() + "-0"
              : expand(variable.get("value").asText()));
    }
    for (JsonNode mount : container().path("volumeMounts")) {
      Path directory = Files.createDirectories(root.resolve("." + mount.get("mountPath").asText()));
      for (JsonNode volume : spec.get("volumes")) {
        if (volume.get("name").equals(mount.get("name"))) {
          fill(directory, volume);
        }
      }
    }
  }

  /** keyjournal's, which in an app's pod is a sidecar. */
  JsonNode container() {
    return spec.at(spec.has("initContainers") ? "/initContainers/0" : "/containers/0");
  }

  Map<String, String> variables() {
    return variables;
  }

  /** The container's command, with the addresses that exist only in a cluster replaced. */
  ProcessBuilder command(Map<String, String> addresses) {
    String[] arguments =
        container()
            .get("args")
            .valueStream()
            .map(argument -> inRoot(expand(argument.asText())))
            .map(argument -> addresses.getOrDefault(argument, argument))
            .toArray(String[]::new);
    ProcessBuilder command = Jvm.command(Main.class, arguments);
    command.environment().keySet().removeIf(name -> name.startsWith("KEYJOURNAL_"));
    command.environment().putAll(variables);
    return command;
  }

  private void fill(Path directory, JsonNode volume) throws IOException {
    if (volume.has("configMap")) {
      JsonNode data = chart.get("ConfigMap", volume.at("/configMap/name").asText()).get("data");
      for (Map.Entry<String, JsonNode> file : data.properties()) {
        Files.writeString(directory.resolve(file.getKey()), inRoot(file.getValue().asText()));
      }
    }
    if (volume.has("secret")) {
      Files.delete(directory);
      Files.createSymbolicLink(
          directory.normalize(), secrets.resolve(volume.at("/secret/secretName").asText()));
    }
    for (JsonNode source : volume.at("/projected/sources")) {
      Path secret = secrets.resolve(source.at("/secret/name").asText());
      for (JsonNode item : source.at("/secret/items")) {
        Files.copy(
            secret.resolve(item.get("key").asText()), directory.resolve(item.get("path").asText()));
      }
    }
  }

  /** Only paths under a mount move, so one that no volume backs fails, as it would in the image. */
  private String inRoot(String text) {
    for (JsonNode mount : container().path("volumeMounts")) {
      String path = mount.get("mountPath").asText();
      if (!path.equals("/tmp")) {
        text = text.replace(path, root + path);
      }
    }
    return text;
  }

  private String expand(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null
                        ? "$"
                        : variables.getOrDefault(found.group(1), found.group())));
  }
}
