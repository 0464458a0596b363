package io.keyjournal.config;

import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.BadInputException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads settings from {@code KEYJOURNAL_*} variables. */
final class Variables {
  static final String CONFIG = "KEYJOURNAL_CONFIG";

  /** These belong to the launcher and to the commands that ask a service. */
  private static final Set<String> OTHERS =
      Set.of(CONFIG, "KEYJOURNAL_JAVA_OPTS", "KEYJOURNAL_URL", "KEYJOURNAL_TOKEN");

  private static final String KAFKA_CLIENT = "KEYJOURNAL_KAFKA_CLIENT_";

  private Variables() {}

  static Layer read(Map<String, String> environment) {
    Layer layer = new Layer();
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String name = variable.getKey();
      String value = variable.getValue();
      if (name.startsWith(Names.VARIABLE_PREFIX)
          && !OTHERS.contains(name)
          && !isServiceLink(name, value)) {
        layer.add(path(name), new Given("in ".concat(name), List.of(value), false));
      }
    }
    return layer;
  }

  /** Kubernetes sets these for each Service whose name starts with keyjournal. */
  private static boolean isServiceLink(String name, String value) {
    return name.matches(".*_(SERVICE_(HOST|PORT(_.+)?)|PORT_\\d+_(TCP|UDP|SCTP)(_.+)?)")
        || (name.endsWith("_PORT") && value.matches("(tcp|udp|sctp)://.*"));
  }

  private static String path(String name) {
    for (String path : Names.PATHS.keySet()) {
      if (Names.variable(path).equals(name)) {
        return path;
      }
    }
    String rest = name.substring(Names.VARIABLE_PREFIX.length());
    if (name.startsWith(KAFKA_CLIENT)) {
      return rest.toLowerCase(Locale.ROOT).replace('_', '.');
    }
    throw new BadInputException(
        "the variable %s is not a setting; the nearest is %s"
            .formatted(Printable.of(name), Names.variable(Names.nearest(rest))));
  }
}
