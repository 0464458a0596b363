package io.keyjournal.server;

import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.core.Pool;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TestKafka;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Settings for a test's node, as {@code path=value}. Unless it is told, it takes free ports. */
final class Settings {
  private final Map<String, String> values = new LinkedHashMap<>();

  Settings(Path data, String servers) {
    set("data", data).set("servers", servers);
    set("http.port", Ports.free()).set("kafka.port", Ports.free());
  }

  /** On the broker that the tests share. */
  static Settings shared(Path data, String servers, Pool pool) {
    return new Settings(data, servers).set("kafka.brokers", TestKafka.address()).set("pool", pool);
  }

  Settings set(String path, Object value) {
    values.put(path, value.toString());
    return this;
  }

  Config config() {
    return Config.load(
        Optional.empty(),
        Map.of(),
        values.entrySet().stream().map(e -> new Flag(e.getKey(), e.getValue())).toList());
  }

  Api api() {
    return new Api(URI.create("http://127.0.0.1:" + values.get("http.port")));
  }

  /** Starts {@code up}, {@code index} or {@code sink} in a process of its own. */
  ChildProcess spawn(String mode, String... jvmOptions) {
    List<String> arguments = new ArrayList<>(List.of(mode));
    values.forEach((path, value) -> arguments.addAll(List.of(path, value)));
    ProcessBuilder command = Jvm.command(NodeMain.class, arguments.toArray(String[]::new));
    command
        .command()
        .add(command.command().indexOf("-cp"), "-Dorg.slf4j.simpleLogger.log.io.keyjournal=info");
    command.command().addAll(command.command().indexOf("-cp"), List.of(jvmOptions));
    return ChildProcess.start(mode, command);
  }
}
