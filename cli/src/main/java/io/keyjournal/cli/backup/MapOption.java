package io.keyjournal.cli.backup;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** {@code --map}. */
final class MapOption {
  @Option(
      names = "--map",
      paramLabel = "OLD=NEW",
      split = ",",
      description = "Put the items of the server OLD on NEW. May repeat.")
  List<String> pairs = new ArrayList<>();

  Map<Server, Server> servers() {
    Map<Server, Server> map = new LinkedHashMap<>();
    for (String pair : pairs) {
      String[] sides = pair.split("=", -1);
      if (sides.length != 2) {
        throw new BadInputException("--map takes OLD=NEW, not '" + pair + "'");
      }
      Server old = Server.parse(sides[0].strip());
      if (map.put(old, Server.parse(sides[1].strip())) != null) {
        throw new BadInputException("--map names " + old + " twice");
      }
    }
    return map;
  }
}
