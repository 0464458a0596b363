package io.keyjournal.cli.sites;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.client.ApiClient;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Three servers, a broker, a service and a proxy, each a process, in their default settings. */
final class ProxiedPool implements AutoCloseable {
  static final Path DISTRIBUTION = Path.of("target/keyjournal").toAbsolutePath();

  /** A process that can be killed, and started again on the same files and ports. */
  static final class Part {
    private final ProcessBuilder command;
    private @Nullable ChildProcess running;

    private Part(ProcessBuilder command) {
      this.command = command;
    }

    /** Does nothing if it runs. */
    void start() {
      if (running == null) {
        ChildProcess child = ChildProcess.start(command.command().toString(), command);
        running = child.await(() -> child.output().contains("is ready"));
      }
    }

    void kill() {
      if (running != null) {
        running.close();
        running = null;
      }
    }

    /** Asks it to end, and waits until it has. */
    void stop() {
      if (running != null) {
        running.signal("TERM");
        running.process().onExit().join();
      }
      kill();
    }
  }

  /** Takes a directory and a port. */
  static final class Broker {
    private Broker() {}

    public static void main(String[] arguments) {
      EmbeddedKafka.startDurable(Path.of(arguments[0]), Integer.parseInt(arguments[1]), Map.of());
      System.out.println("Kafka is ready");
    }
  }

  final List<LocalMemcached> servers = Stream.generate(ProxiedPool::smallServer).limit(3).toList();

  /** The proxy's address for each server. */
  final List<String> addresses = Stream.generate(ProxiedPool::freeAddress).limit(3).toList();

  final String poolAddress = freeAddress();
  final String url = "http://" + freeAddress();
  final ApiClient api = new ApiClient(url, ApiClient.Options.DEFAULT);
  final Part broker;
  final Part service;
  final Part proxy;
  private final int metricsPort = Ports.free();

  ProxiedPool(Path folder, List<String> globs) {
    int kafkaPort = Ports.free();
    broker =
        new Part(
            Jvm.command(
                DISTRIBUTION.resolve("lib/keyjournal.jar") + ":target/test-classes",
                Broker.class.getName(),
                List.of(folder.resolve("kafka").toString(), Integer.toString(kafkaPort))));

    List<String> shared = new ArrayList<>();
    shared.add("--kafka=" + Ports.LOOPBACK + ":" + kafkaPort);
    shared.add(
        servers.stream()
            .map(LocalMemcached::address)
            .collect(Collectors.joining(",", "--servers=", "")));
    globs.forEach(glob -> shared.add("--guard=" + glob));

    List<String> up =
        List.of("up", "--data=" + folder.resolve("data"), "--port=" + URI.create(url).getPort());
    service = new Part(keyjournal(up, shared));

    List<String> listen = new ArrayList<>(List.of("proxy", "--listen=" + poolAddress));
    for (int i = 0; i < servers.size(); i++) {
      listen.add("--listen=" + addresses.get(i) + "=" + servers.get(i).address());
    }
    listen.addAll(List.of("--locator=ketama", "--url=" + url, "--metrics-port=" + metricsPort));
    proxy = new Part(keyjournal(listen, shared));
  }

  /** All small items share one size class and one queue, so a few thousand evict every session. */
  static LocalMemcached smallServer() {
    return LocalMemcached.start("-m", "4", "-n", "900", "-o", "no_lru_maintainer");
  }

  static String freeAddress() {
    return Ports.LOOPBACK + ":" + Ports.free();
  }

  private static ProcessBuilder keyjournal(List<String> own, List<String> shared) {
    List<String> line = new ArrayList<>(List.of(DISTRIBUTION.resolve("bin/keyjournal").toString()));
    line.addAll(own);
    line.addAll(shared);
    return withOwnSettings(new ProcessBuilder(line));
  }

  static ProcessBuilder withOwnSettings(ProcessBuilder command) {
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(name -> name.startsWith("KEYJOURNAL_"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("KEYJOURNAL_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx512m");
    return command;
  }

  /** Starts the parts that do not run. */
  void start() {
    Stream.of(broker, service, proxy).forEach(Part::start);
  }

  /** Writes more to the server than it can hold. */
  static void flood(LocalMemcached server) {
    String prefix = "filler:" + UUID.randomUUID();
    try (TextClient stranger = new TextClient(server.server())) {
      for (int i = 0; i < 5000; i++) {
        stranger.setQuietly(prefix + i, 0, 600, new byte[1]);
      }
      stranger.sync();
    }
  }

  /** The misses that the present proxy has repaired. */
  long repairs() {
    URI metrics = URI.create("http://" + Ports.LOOPBACK + ":" + metricsPort + "/metrics");
    try (InputStream in = metrics.toURL().openStream()) {
      String all = new String(in.readAllBytes(), UTF_8);
      return (long) Double.parseDouble(all.replaceAll("(?s).*=\"repaired\".*?} (\\S+).*", "$1"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    Stream.of(proxy, service, broker).forEach(Part::kill);
    servers.forEach(LocalMemcached::close);
  }
}
