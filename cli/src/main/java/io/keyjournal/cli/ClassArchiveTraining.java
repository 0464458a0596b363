package io.keyjournal.cli;

import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.embedded.Ports;
import io.keyjournal.server.ServiceNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs the commands once on a scratch store and a server that does not exist, so that the JVM can
 * archive the classes that they load.
 */
public final class ClassArchiveTraining {
  private ClassArchiveTraining() {}

  public static void main(String[] arguments) throws IOException {
    System.setProperty("org.slf4j.simpleLogger.log.io.keyjournal", "off");
    Path folder = Files.createTempDirectory("keyjournal-rehearsal");
    try {
      rehearse(folder);
    } finally {
      PrivateFiles.deleteTree(folder);
    }
    System.exit(0);
  }

  private static void rehearse(Path folder) throws IOException {
    String dump = Files.writeString(folder.resolve("dump"), "add k 0 0 1\r\nv\r\n").toString();
    String store = folder.resolve("store").toString();
    String server = folder.resolve("absent.sock").toString();
    Terminal.ofProcess().onStop(() -> {});
    run("--help");
    run("import", dump, "--to", store, "--server", server, "--json");
    run("snapshots", "--from", store, "--json");
    run("verify", "--from", store);
    run("export", "--from", store);
    run("restore", "--from", store, "--json");
    run("snapshot", "--servers", server, "--to", store);
    run("mirror", "--map", server + "=" + server + "2", "--once");
    run("locate", "k", "--servers", server);
    List<Flag> flags =
        List.of(
            new Flag("servers", server),
            new Flag("data", folder.resolve("data").toString()),
            new Flag("store", store),
            new Flag("http.port", Integer.toString(Ports.free())),
            new Flag("kafka.port", Integer.toString(Ports.free())));
    try (ServiceNode service = ServiceNode.up(Config.load(Optional.empty(), Map.of(), flags))) {
      service.awaitReady();
      String url = "--url=" + service.url();
      run("keys", url);
      run("stats", url);
      run("purge", "k", "--yes", url);
      run("restore", "--from", store, "--kafka", service.kafka());
    }
  }

  private static void run(String... arguments) {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Cli.run(
        new Terminal(InputStream.nullInputStream(), nowhere, nowhere, Map.of(), stop -> {}),
        arguments);
  }
}
