package io.keyjournal.faults.deployment;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Health;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.cli.Main;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.Ports;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.BrokenPromiseException;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TestPostgres;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A whole installation: memcached, Kafka, index and sink nodes, a mirror, and two apps. */
public final class Deployment implements AutoCloseable {
  /** The server that has a standby. */
  public static final String MIRRORED = "a";

  public static final String MIRROR = "mirror";
  public static final List<String> APPS = List.of("app1", "app2");

  private final Path directory;
  private final Map<String, CacheServer> caches = new LinkedHashMap<>();
  private final CacheServer steady = new CacheServer("-t", "2");
  private final CacheServer standby = new CacheServer("-t", "2");
  private final KafkaBroker broker;
  private final Map<String, String> settings = new HashMap<>();
  private final List<JavaProcess> nodes = new ArrayList<>();
  private final List<String> urls = new ArrayList<>();
  private final List<JavaProcess> apps = new ArrayList<>();
  private final JavaProcess mirror;
  private final Map<String, FaultTarget> targets = new HashMap<>();
  private final AtomicInteger appsStarted = new AtomicInteger();

  /** Starts only memcached, and PostgreSQL if there are several sinks. */
  public Deployment(Path directory, int nodesPerRole) {
    this.directory = directory;
    broker = new KafkaBroker(directory);
    addTargets(Fault.KAFKA, broker.node, broker.fromApps, broker.fromNodes);
    for (String server : KeyFamily.SERVERS) {
      CacheServer cache = CacheServer.small();
      caches.put(server, cache);
      addTargets(server, cache, cache.fromApps(), cache.fromNodes());
    }
    configure(nodesPerRole > 1);
    nodeNames(nodesPerRole).forEach(this::addNode);
    String pair = cache(MIRRORED).name() + "=" + standby.name();
    mirror =
        new JavaProcess(
            MIRROR, directory, () -> keyjournal("mirror", "--map", pair), Optional.empty());
    targets.put(MIRROR, mirror);
  }

  /** Each is a role and a digit. */
  public static List<String> nodeNames(int nodesPerRole) {
    return IntStream.rangeClosed(1, nodesPerRole)
        .boxed()
        .flatMap(number -> Stream.of("index" + number, "sink" + number))
        .toList();
  }

  /** The name of the nodes' link to a server. */
  public static String nodesTo(String server) {
    return "nodes>" + server;
  }

  private void addTargets(
      String name, FaultTarget server, NetworkLink fromApps, NetworkLink fromNodes) {
    targets.putAll(Map.of(name, server, Fault.appsTo(name), fromApps, nodesTo(name), fromNodes));
  }

  private void configure(boolean sharedVault) {
    settings.put("KEYJOURNAL_KAFKA_BROKERS", kafka());
    settings.put(
        "KEYJOURNAL_SERVERS",
        joined(caches.values().stream(), CacheServer::name) + "," + steady.name());
    settings.put(
        "KEYJOURNAL_ALIASES",
        joined(caches.values().stream(), cache -> cache.fromApps().address() + "=" + cache.name()));
    settings.put("KEYJOURNAL_STORE", store().toString());
    settings.put("KEYJOURNAL_RECONCILE_EVERY", "15s");
    settings.put("KEYJOURNAL_GUARD_MATCH", joined(KeyFamily.GUARDED.stream(), KeyFamily::glob));
    if (sharedVault) {
      settings.put("KEYJOURNAL_GUARD_VAULT", TestPostgres.newUrl());
    }
  }

  private static <T> String joined(Stream<T> items, Function<T, String> text) {
    return items.map(text).collect(Collectors.joining(","));
  }

  private void addNode(String name) {
    Server address = freeAddress();
    String[] arguments = {
      "serve",
      "--role=" + name.substring(0, name.length() - 1),
      "--port=" + address.port(),
      "--data=" + data().resolve(name)
    };
    JavaProcess node =
        new JavaProcess(name, directory, () -> keyjournal(arguments), Optional.of(address));
    nodes.add(node);
    urls.add("http://" + address);
    targets.put(name, node);
  }

  private ProcessBuilder keyjournal(String... arguments) {
    ProcessBuilder command = Jvm.command(Main.class, arguments);
    command.environment().keySet().removeIf(name -> name.startsWith("KEYJOURNAL_"));
    command.environment().putAll(settings);
    return command;
  }

  static Server freeAddress() {
    return new Server(Ports.LOOPBACK, Ports.free());
  }

  /** Starts Kafka, the nodes and the mirror, and returns what keeps them running. */
  public Workers start() {
    broker.node.launch();
    broker.node.awaitListening();
    nodes.forEach(JavaProcess::launch);
    Workers supervisor = new Workers();
    for (JavaProcess node : nodes) {
      supervisor.repeat(() -> 500, () -> node.reviveIfDead(output -> judgeDeath(node, output)));
    }
    awaitReady();
    mirror.launch();
    // A mirror stops when its source restarts, and its operator then begins with an empty standby.
    supervisor.repeat(() -> 500, () -> mirror.reviveIfDead(output -> standby.flush()));
    return supervisor;
  }

  /** A node gives up at its start if Kafka does not answer, but never once it is ready. */
  private static void judgeDeath(JavaProcess node, String output) {
    if (output.contains("keyjournal is ready")) {
      throw new BrokenPromiseException(Promise.THINGS_SETTLE.brokenBy(node.name() + " died"));
    }
  }

  public void awaitReady() {
    for (ApiClient node : services()) {
      Wait.until(
          node + " is ready", () -> node.call(new ApiRequest(Route.READY), Health.class) != null);
    }
  }

  /** Starts the apps. Each life of one has a number that no other has. */
  public void startApps(long seed) {
    for (String name : APPS) {
      JavaProcess app = new JavaProcess(name, directory, () -> app(name, seed), Optional.empty());
      apps.add(app);
      targets.put(name, app);
      app.launch();
    }
  }

  private ProcessBuilder app(String name, long seed) {
    int life = appsStarted.incrementAndGet();
    AppProcess.Settings app =
        new AppProcess.Settings(
            name + "." + life,
            life,
            seed,
            name.equals(APPS.get(0)),
            directory.toString(),
            broker.fromApps.address(),
            urls.get(life % urls.size()),
            caches.values().stream().map(cache -> cache.fromApps().address()).toList());
    return Jvm.command(AppProcess.class, ApiJson.text(app));
  }

  public void stopApps() {
    apps.forEach(JavaProcess::stop);
  }

  public FaultTarget target(String name) {
    return Objects.requireNonNull(targets.get(name), name);
  }

  public CacheServer cache(String server) {
    return Objects.requireNonNull(caches.get(server), server);
  }

  /** A server of the pool that is never harmed, and that no app uses. */
  public CacheServer steady() {
    return steady;
  }

  public CacheServer standby() {
    return standby;
  }

  public List<JavaProcess> nodes() {
    return nodes;
  }

  public List<ApiClient> services() {
    return urls.stream().map(url -> new ApiClient(url, ApiClient.Options.DEFAULT)).toList();
  }

  public String kafka() {
    return broker.fromNodes.address();
  }

  /** Where the product keeps its files. */
  public Path data() {
    return directory.resolve("data");
  }

  public Path store() {
    return data().resolve("store");
  }

  /** Kills every process, which completes the logs. */
  @Override
  public void close() {
    apps.forEach(JavaProcess::close);
    mirror.close();
    nodes.forEach(JavaProcess::close);
    broker.node.close();
    broker.fromApps.close();
    broker.fromNodes.close();
    caches.values().forEach(CacheServer::close);
    steady.close();
    standby.close();
  }
}
