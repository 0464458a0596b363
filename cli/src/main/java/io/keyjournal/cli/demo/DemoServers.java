package io.keyjournal.cli.demo;

import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.proxy.ProxyServer;
import io.keyjournal.server.ServiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The demo's own two memcached servers, a service and a proxy, on free ports in a scratch folder.
 */
final class DemoServers implements AutoCloseable {
  static final String GUARDED = "login:*";
  static final String PROXIED_APP = "forum";

  private final Deque<Runnable> teardown = new ArrayDeque<>();
  private final List<LocalMemcached> memcacheds = new ArrayList<>();
  private final Server proxyAddress = new Server(Ports.LOOPBACK, Ports.free());
  private final ServiceNode service;
  private final ProxyServer proxy;

  DemoServers() {
    try {
      Path folder = Files.createTempDirectory("keyjournal-demo");
      teardown.push(() -> PrivateFiles.deleteTree(folder));
      for (int i = 0; i < 2; i++) {
        LocalMemcached memcached = LocalMemcached.start("-m", "1024");
        teardown.push(memcached::close);
        memcacheds.add(memcached);
      }
      Config config = configuration(folder, pool(), proxyAddress);
      service = ServiceNode.up(config);
      teardown.push(service::close);
      service.awaitReady();
      proxy =
          new ProxyServer(
              config,
              config.kafka().journal(service.kafka(), config.pool()),
              new ProxyServer.Service(service.url(), "", Optional.empty()));
      teardown.push(proxy::close);
    } catch (IOException | RuntimeException e) {
      close();
      throw new KeyJournalException(Causes.describe(e), e);
    }
  }

  /** The user's own settings are left out, so that the demo can reach nothing of theirs. */
  private static Config configuration(Path folder, List<Server> servers, Server proxy) {
    return Config.load(
        Optional.empty(),
        Map.of(),
        List.of(
            new Flag(
                "servers", servers.stream().map(Server::name).collect(Collectors.joining(","))),
            new Flag("data", folder.resolve("data").toString()),
            new Flag("store", folder.resolve("snapshots").toString()),
            new Flag("guard.match", GUARDED),
            new Flag("proxy.listen", proxy.name()),
            new Flag("proxy.locator", "ketama"),
            new Flag("proxy.source", PROXIED_APP),
            new Flag("proxy.hold", "20s"),
            new Flag("proxy.timeout", "25s"),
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

  /** It stands for both servers. */
  Server proxyAddress() {
    return proxyAddress;
  }

  /** Whether Kafka gets all that has gone through the proxy, within the limit. */
  boolean proxyDelivers(Duration limit) {
    return Threads.result(proxy.recorder().deliveredWithin(limit));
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
