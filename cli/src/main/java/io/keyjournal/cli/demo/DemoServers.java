package io.keyjournal.cli.demo;

import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.server.ServiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The demo's own two memcached servers and a service, on free ports in a scratch folder. */
final class DemoServers implements AutoCloseable {
  static final String GUARDED = "login:*";

  private final Deque<Runnable> teardown = new ArrayDeque<>();
  private final List<LocalMemcached> memcacheds = new ArrayList<>();
  private final ServiceNode service;

  DemoServers() {
    try {
      Path folder = Files.createTempDirectory("keyjournal-demo");
      teardown.push(() -> PrivateFiles.deleteTree(folder));
      for (int i = 0; i < 2; i++) {
        LocalMemcached memcached = LocalMemcached.start("-m", "1024");
        teardown.push(memcached::close);
        memcacheds.add(memcached);
      }
      service = ServiceNode.up(configuration(folder, pool()));
      teardown.push(service::close);
      service.awaitReady();
    } catch (IOException | RuntimeException e) {
      close();
      throw new KeyJournalException(Causes.describe(e), e);
    }
  }

  /** The user's own settings are left out, so that the demo can reach nothing of theirs. */
  private static Config configuration(Path folder, List<Server> servers) {
    return Config.load(
        Optional.empty(),
        Map.of(),
        List.of(
            new Flag(
                "servers", servers.stream().map(Server::name).collect(Collectors.joining(","))),
            new Flag("data", folder.resolve("data").toString()),
            new Flag("store", folder.resolve("snapshots").toString()),
            new Flag("guard.match", GUARDED),
            new Flag("http.port", Integer.toString(Ports.free())),
            new Flag("kafka.port", Integer.toString(Ports.free()))));
  }

  List<Server> pool() {
    return memcacheds.stream().map(LocalMemcached::server).toList();
  }

  /** The server that the demo kills. */
  LocalMemcached first() {
    return memcacheds.get(0);
  }

  ServiceNode service() {
    return service;
  }

  @Override
  public void close() {
    while (!teardown.isEmpty()) {
      teardown.pop().run();
    }
  }
}
