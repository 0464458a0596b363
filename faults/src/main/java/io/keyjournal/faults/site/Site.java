package io.keyjournal.faults.site;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Health;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.cli.Main;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.Ports;
import io.keyjournal.faults.model.BrokenPromiseException;
import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.Note.Fault;
import io.keyjournal.faults.model.Promise;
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
public final class Site implements AutoCloseable {
  /** The server that has a standby. */
  public static final String MIRRORED = "a";

  public static final String MIRROR = "mirror";
  public static final List<String> APPS = List.of("app1", "app2");

  private final Path directory;
  private final Map<String, Cache> caches = new LinkedHashMap<>();
  private final Cache steady = new Cache("-t", "2");
  private final Cache standby = new Cache("-t", "2");
  private final Broker broker;
  private final Map<String, String> settings = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();
  private final List<String> urls = new ArrayList<>();
  private final List<Node> apps = new ArrayList<>();
  private final Node mirror;
  private final Map<String, Victim> victims = new HashMap<>();
  private final AtomicInteger appsStarted = new AtomicInteger();

  /** Starts only memcached, and PostgreSQL if there are several sinks. */
  public Site(Path directory, int nodesPerRole) {
    this.directory = directory;
    broker = new Broker(directory);
    addVictims(Fault.KAFKA, broker.node, broker.fromApps, broker.fromNodes);
    for (String server : Family.SERVERS) {
      Cache cache = Cache.small();
      caches.put(server, cache);
      addVictims(server, cache, cache.fromApps(), cache.fromNodes());
    }
    configure(nodesPerRole > 1);
    nodeNames(nodesPerRole).forEach(this::addNode);
    String pair = cache(MIRRORED).name() + "=" + standby.name();
    mirror =
        new Node(MIRROR, directory, () -> keyjournal("mirror", "--map", pair), Optional.empty());
    victims.put(MIRROR, mirror);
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

  private void addVictims(String name, Victim server, Link fromApps, Link fromNodes) {
    victims.putAll(Map.of(name, server, Fault.appsTo(name), fromApps, nodesTo(name), fromNodes));
  }

  private void configure(boolean sharedVault) {
    settings.put("KEYJOURNAL_KAFKA_BROKERS", kafka());
    settings.put(
        "KEYJOURNAL_SERVERS", joined(caches.values().stream(), Cache::name) + "," + steady.name());
    settings.put(
        "KEYJOURNAL_ALIASES",
        joined(caches.values().stream(), cache -> cache.fromApps().address() + "=" + cache.name()));
    settings.put("KEYJOURNAL_STORE", store().toString());
    settings.put("KEYJOURNAL_RECONCILE_EVERY", "15s");
    settings.put("KEYJOURNAL_GUARD_MATCH", joined(Family.GUARDED.stream(), Family::glob));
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
    Node node = new Node(name, directory, () -> keyjournal(arguments), Optional.of(address));
    nodes.add(node);
    urls.add("http://" + address);
    victims.put(name, node);
  }

  private ProcessBuilder keyjournal(String... arguments) {
    ProcessBuilder command = java(Main.class, List.of(arguments));
    command.environment().keySet().removeIf(name -> name.startsWith("KEYJOURNAL_"));
    command.environment().putAll(settings);
    return command;
  }

  static ProcessBuilder java(Class<?> main, List<String> arguments) {
    return Jvm.command(main, arguments.toArray(String[]::new));
  }

  static Server freeAddress() {
    return new Server(Ports.LOOPBACK, Ports.free());
  }

  /** Starts Kafka, the nodes and the mirror, and returns what keeps them running. */
  public Crew start() {
    broker.node.launch();
    broker.node.awaitListening();
    nodes.forEach(Node::launch);
    Crew supervisor = new Crew();
    for (Node node : nodes) {
      supervisor.repeat(() -> 500, () -> node.reviveIfDead(output -> judgeDeath(node, output)));
    }
    awaitReady();
    mirror.launch();
    // A mirror stops when its source restarts, and its operator then begins with an empty standby.
    supervisor.repeat(() -> 500, () -> mirror.reviveIfDead(output -> standby.flush()));
    return supervisor;
  }

  /** A node gives up at its start if Kafka does not answer, but never once it is ready. */
  private static void judgeDeath(Node node, String output) {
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
      Node app = new Node(name, directory, () -> app(name, seed), Optional.empty());
      apps.add(app);
      victims.put(name, app);
      app.launch();
    }
  }

  private ProcessBuilder app(String name, long seed) {
    int life = appsStarted.incrementAndGet();
    App.Settings app =
        new App.Settings(
            name + "." + life,
            life,
            seed,
            name.equals(APPS.get(0)),
            directory.toString(),
            broker.fromApps.address(),
            urls.get(life % urls.size()),
            caches.values().stream().map(cache -> cache.fromApps().address()).toList());
    return java(App.class, List.of(ApiJson.text(app)));
  }

  public void stopApps() {
    apps.forEach(Node::stop);
  }

  public Victim victim(String name) {
    return Objects.requireNonNull(victims.get(name), name);
  }

  public Cache cache(String server) {
    return Objects.requireNonNull(caches.get(server), server);
  }

  /** A server of the pool that is never harmed, and that no app uses. */
  public Cache steady() {
    return steady;
  }

  public Cache standby() {
    return standby;
  }

  public List<Node> nodes() {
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
    apps.forEach(Node::close);
    mirror.close();
    nodes.forEach(Node::close);
    broker.node.close();
    broker.fromApps.close();
    broker.fromNodes.close();
    caches.values().forEach(Cache::close);
    steady.close();
    standby.close();
  }
}
