package io.keyjournal.cli.guard;

import io.keyjournal.api.Role;
import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.server.ServiceNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The real sink, in a process that a test can freeze or kill. Arguments are setting=value. */
final class SinkProcess {
  private SinkProcess() {}

  public static void main(String[] settings) {
    List<Flag> flags =
        Arrays.stream(settings)
            .map(setting -> setting.split("=", 2))
            .map(parts -> new Flag(parts[0], parts[1]))
            .toList();
    ServiceNode.serve(Config.load(Optional.empty(), Map.of(), flags), Role.SINK).awaitStop();
  }
}
