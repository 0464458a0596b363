package io.keyjournal.server;

import static java.util.Objects.requireNonNull;

import io.keyjournal.api.JobRequest;
import io.keyjournal.api.Role;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.journal.Journal;
import io.keyjournal.server.cluster.KafkaWatch;
import io.keyjournal.server.cluster.NodeDirectory;
import io.keyjournal.server.cluster.PeerClient;
import io.keyjournal.server.http.Listener;
import io.keyjournal.server.jobs.JobBoard;
import io.keyjournal.server.jobs.Lanes;
import io.keyjournal.server.jobs.Scope;
import io.keyjournal.server.metrics.JobMetrics;
import io.keyjournal.server.routes.EventRoutes;
import io.keyjournal.server.routes.JobRoutes;
import io.keyjournal.server.routes.KeyListing;
import io.keyjournal.server.routes.ServerRoutes;
import io.keyjournal.sink.store.SnapshotStore;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Starts a node's parts, those that can fail at once first, and the slow ones side by side. */
final class Startup {
  private final Config config;
  private final Set<Role> roles;
  private final Parts parts;
  private final Probes probes;
  private final Map<Role, Path> directories = new EnumMap<>(Role.class);
  private final Optional<SnapshotStore> store;
  private final Listener listener;
  private final URI url;

  /** Checks the settings, and takes the data directory and the port. */
  Startup(Config config, Set<Role> roles, Parts parts, Probes probes) {
    this.config = config;
    this.roles = roles;
    this.parts = parts;
    this.probes = probes;
    config.directory();
    listener = parts.add(new Listener(config));
    url = listener.url();
    store =
        roles.contains(Role.SINK)
            ? Optional.of(parts.add(SinkRole.openStore(config)))
            : Optional.empty();
    for (Role role : roles) {
      directories.put(role, parts.add(new DataDirectory(config.data(), role)).path());
    }
  }

  /**
   * Starts the rest. The front is handed over apart, since it is the first to close.
   *
   * @param brokers gives Kafka's address, after starting it if need be
   */
  Node run(Supplier<String> brokers, Parts firstToClose, Consumer<KeyJournalException> fatal) {
    CompletableFuture<Front> starting =
        Threads.call("startup", () -> firstToClose.add(Front.start(config, listener, probes)));
    Journal journal;
    JobBoard board;
    Front front;
    try {
      journal = parts.add(new Journal(config.kafka().journal(brokers.get(), config.pool())));
      journal.ensureTopic(config.kafka().partitions(), config.kafka().retention());
      board = parts.add(new JobBoard(journal, Clock.systemUTC()));
    } finally {
      front = Threads.result(starting);
    }
    NodeDirectory peers = new NodeDirectory(journal);
    PeerClient client = new PeerClient(config, listener, peers);
    Node node =
        new Node(
            config,
            url,
            journal,
            board,
            client,
            front.router(),
            front.metrics(),
            probes,
            parts,
            fatal);
    startRoles(node);
    addSharedRoutes(node, peers);
    return node;
  }

  private void startRoles(Node node) {
    KafkaWatch kafka = parts.add(new KafkaWatch(node.journal()));
    probes.require(kafka::isAnswering, "Kafka does not answer");
    node.metrics()
        .add(samples -> samples.gauge("kafka_up", "Whether Kafka answers", kafka.isAnswering()));
    Path indexFiles = directories.get(Role.INDEX);
    Node indexNode = node.forRole();
    CompletableFuture<KeyListing> index =
        Threads.call(
            "startup",
            () ->
                indexFiles == null
                    ? KeyListing.remote(node.client())
                    : IndexRole.start(indexNode, indexFiles));
    try {
      store.ifPresent(
          s ->
              SinkRole.start(
                  node.forRole(),
                  s,
                  requireNonNull(directories.get(Role.SINK)),
                  () -> Threads.result(index)));
    } finally {
      Threads.result(index);
    }
    Stream.of(Role.values())
        .filter(role -> !roles.contains(role))
        .forEach(role -> node.client().forward(role, node.router()));
  }

  private void addSharedRoutes(Node node, NodeDirectory peers) {
    new EventRoutes(node.journal(), config.servers()).addTo(node.router());
    ServerRoutes.addTo(node.router(), config, node.journal());
    Scope scope = new Scope(config);
    Consumer<JobRequest> check =
        request -> {
          scope.check(request);
          if (!roles.contains(Lanes.role(request.type()))) {
            peers.require(Lanes.role(request.type()));
          }
        };
    new JobRoutes(node.board(), check).addTo(node.router());
    node.metrics().add(samples -> JobMetrics.report(node.board().jobs(), samples));
  }
}
