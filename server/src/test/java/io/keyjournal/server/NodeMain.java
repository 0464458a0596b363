package io.keyjournal.server;

import io.keyjournal.api.Role;
import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A node in a process of its own: the mode, then each setting's path and value. */
final class NodeMain {
  private NodeMain() {}

  public static void main(String[] arguments) {
    List<Flag> flags = new ArrayList<>();
    for (int i = 1; i < arguments.length; i += 2) {
      flags.add(new Flag(arguments[i], arguments[i + 1]));
    }
    Config config = Config.load(Optional.empty(), Map.of(), flags);
    ServiceNode service =
        arguments[0].equals("up")
            ? ServiceNode.up(config)
            : ServiceNode.serve(config, Role.valueOf(arguments[0].toUpperCase(Locale.ROOT)));
    Runtime.getRuntime().addShutdownHook(new Thread(service::close));
    service.awaitStop();
  }
}
