package io.keyjournal.server;

import static java.util.Objects.requireNonNull;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.Paged.KeyPage;
import io.keyjournal.api.Role;
import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.BackgroundTask;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.http.IncomingRequest;
import io.keyjournal.http.ListenSocket;
import io.keyjournal.http.WebServer;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.Publisher;
import io.keyjournal.layout.LayoutLog;
import io.keyjournal.server.cluster.NodeDirectory;
import io.keyjournal.server.cluster.NodeProof;
import io.keyjournal.server.cluster.PeerClient;
import io.keyjournal.server.http.OpenApi;
import io.keyjournal.server.jobs.AllowedServers;
import io.keyjournal.server.jobs.JobRegistry;
import io.keyjournal.server.routes.AppPurgeRoutes;
import io.keyjournal.server.routes.JobRoutes;
import io.keyjournal.server.routes.KeyListing;
import io.keyjournal.server.routes.PoolRoutes;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.DuplicateServers;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Starts a node's parts, those that can fail at once first, and the slow ones side by side. */
final class Startup {
  private static final Duration KAFKA_PING = Duration.ofSeconds(2);
  private static final Duration KAFKA_SILENCE = Duration.ofSeconds(7);

  private Startup() {}

  /**
   * Checks the settings, takes the port and the data directory, and starts the rest.
   *
   * @param brokers gives Kafka's address, after starting it if need be
   * @param firstToClose takes the web server
   */
  static NodeContext run(
      Config config,
      Set<Role> roles,
      Supplier<String> brokers,
      Resources firstToClose,
      Resources resources,
      Probes probes,
      Consumer<KeyJournalException> fatal) {
    config.tokens().checkForNode();
    resources.<AutoCloseable>add(config.known().follow()::stop);
    config.requireServers();
    refuseDuplicateServers(config, resources);
    ListenSocket socket = resources.add(new ListenSocket(config));
    URI url = socket.url();
    Optional<SnapshotStore> store =
        roles.contains(Role.SINK)
            ? Optional.of(resources.add(SinkRole.openStore(config)))
            : Optional.empty();
    DataDisk disk = new DataDisk(PrivateFiles.directory(config.data()));
    disk.requireRoom();
    Map<Role, Path> directories = new EnumMap<>(Role.class);
    for (Role role : roles) {
      directories.put(role, resources.add(new DataDirectory(config.data(), role)).path());
    }

    CompletableFuture<WebServer> starting =
        Threads.call("startup", () -> firstToClose.add(startWeb(config, socket, probes)));
    Journal journal;
    JobRegistry registry;
    WebServer web;
    try {
      journal = resources.add(new Journal(config.kafka().journal(brokers.get(), config.pool())));
      journal.ensureTopic(config.kafka().partitions(), config.kafka().retention());
      // A proxy may lack the right to make them.
      LayoutLog.ensureTopics(journal);
      registry = resources.add(new JobRegistry(journal, Clock.systemUTC()));
    } finally {
      web = Threads.result(starting);
    }
    NodeDirectory nodes = new NodeDirectory(journal);
    NodeProof proof = new NodeProof(config);
    proof.addTo(web, url);
    PeerClient peers = new PeerClient(config, socket, nodes, proof);
    web.measure(
        samples ->
            samples.gauge("data_free_bytes", "Room on the disk of the data", disk.freeBytes()));
    web.measure(
        samples ->
            samples.gauge(
                "discovery_problems",
                "Refused edits and failed lookups that keep the list of servers as it was",
                config.known().problems().size()));
    NodeContext node =
        new NodeContext(config, url, journal, registry, peers, web, probes, resources, fatal);
    watchKafka(node);
    startRoles(node, directories, store);
    addSharedRoutes(node, roles, nodes);
    return node;
  }

  /**
   * A slow server does not hold the start up. Names that come to mean one server later are only
   * logged, since they may do so for a moment while addresses change hands.
   */
  private static void refuseDuplicateServers(Config config, Resources resources) {
    CompletableFuture<Boolean> first = new CompletableFuture<>();
    BackgroundTask.Step check =
        () -> {
          try {
            DuplicateServers.refuse(config.servers(), config.memcached());
            first.complete(true);
          } catch (BadInputException e) {
            if (!first.completeExceptionally(e)) {
              throw e;
            }
          }
        };
    resources.<AutoCloseable>add(
        BackgroundTask.start("servers", Duration.ofMinutes(1), check)::stop);
    Threads.result(first.completeOnTimeout(false, 2, TimeUnit.SECONDS));
  }

  /** It is up before Kafka is, so that probes answer while the rest starts. */
  private static WebServer startWeb(Config config, ListenSocket socket, Probes probes) {
    WebServer web =
        WebServer.ofNode(
            config.pool(),
            socket,
            samples ->
                samples.gauge("ready", "Whether /readyz passes", probes.obstacle().isEmpty()));
    probes.addTo(web);
    web.json(Route.CALLER, IncomingRequest::caller);
    web.reply(Route.OPENAPI, call -> OpenApi.reply());
    // The first use of Jackson takes a while, which no caller should have to wait for.
    ApiJson.bytes(new KeyPage(List.of(), null, null, null));
    return web;
  }

  /** Asks in the background, so that a probe never waits for Kafka. */
  private static void watchKafka(NodeContext node) {
    Journal journal = node.journal();
    BackgroundTask.Step ping =
        () -> {
          if (!journal.hasAnsweredWithin(KAFKA_PING)) {
            journal.end();
          }
        };
    node.resources().add(BackgroundTask.start("kafka-watch", KAFKA_PING, ping));
    BooleanSupplier up = () -> journal.hasAnsweredWithin(KAFKA_SILENCE);
    node.probes().require(up, "Kafka does not answer");
    node.web()
        .measure(samples -> samples.gauge("kafka_up", "Whether Kafka answers", up.getAsBoolean()));
  }

  private static void startRoles(
      NodeContext node, Map<Role, Path> directories, Optional<SnapshotStore> store) {
    Path indexFiles = directories.get(Role.INDEX);
    NodeContext indexNode = node.forRole();
    CompletableFuture<KeyListing> index =
        Threads.call(
            "startup",
            () ->
                indexFiles == null
                    ? KeyListing.remote(node.peers())
                    : IndexRole.start(indexNode, indexFiles));
    try {
      if (store.isPresent()) {
        Path sinkFiles = requireNonNull(directories.get(Role.SINK));
        SinkRole.start(node.forRole(), store.get(), sinkFiles, () -> Threads.result(index));
      }
    } finally {
      Threads.result(index);
    }
  }

  private static void addSharedRoutes(NodeContext node, Set<Role> roles, NodeDirectory nodes) {
    Stream.of(Role.values())
        .filter(role -> !roles.contains(role))
        .forEach(role -> node.peers().forward(role, node.web()));
    JournalConfig kafka = node.journal().config();
    Publisher logins =
        node.resources().add(new Publisher(kafka, Duration.ZERO, kafka.timeout().plusSeconds(5)));
    new PoolRoutes(node.config(), node.journal(), logins).addTo(node.web());
    AllowedServers allowed = new AllowedServers(node.config());
    Consumer<JobRequest> check =
        request -> {
          allowed.check(request);
          if (!roles.contains(request.type().role())) {
            nodes.require(request.type().role());
          }
        };
    new AppPurgeRoutes(node.config(), node.registry(), check).addTo(node.web());
    new JobRoutes(node.registry(), check).addTo(node.web());
  }
}
