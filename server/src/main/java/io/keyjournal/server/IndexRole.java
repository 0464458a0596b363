package io.keyjournal.server;

import io.keyjournal.api.JobType;
import io.keyjournal.api.ReconcileRequest;
import io.keyjournal.api.Role;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.config.Config;
import io.keyjournal.index.IndexConfig;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.purge.Purge;
import io.keyjournal.index.reconcile.Reconcile;
import io.keyjournal.index.reconcile.ServerWatcher;
import io.keyjournal.journal.Journal;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.jobs.Scope;
import io.keyjournal.server.metrics.IndexMetrics;
import io.keyjournal.server.metrics.ServerMetrics;
import io.keyjournal.server.operations.NativeLibraries;
import io.keyjournal.server.routes.KeyListing;
import io.keyjournal.server.routes.KeyRoutes;
import io.keyjournal.server.routes.Purges;
import io.keyjournal.server.routes.StatsRoutes;
import io.keyjournal.server.schedule.Schedule;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;

/** Wires up an index node: the index with its routes, reconciling and purging. */
final class IndexRole {

  private IndexRole() {}

  /** Returns how a sink in the same process lists keys. */
  static KeyListing start(Node node, Path directory) {
    Config config = node.config();
    Journal journal = node.journal();
    KeyIndex index = node.parts().add(open(node, directory));
    node.probes().require(() -> index.status().problem());
    Reconcile reconcile = new Reconcile(index, journal, config.memcached());
    ServerWatcher watcher =
        node.parts()
            .add(
                ServerWatcher.start(
                    index,
                    journal,
                    config.memcached(),
                    reconcile,
                    node.board().watchRunning(JobType.RESTORE)));
    Purges purges =
        new Purges(new Purge(index, journal, config.memcached(), config.guard().keys()), watcher);

    Router router = node.router();
    router.reply(
        Route.SHARD, call -> ApiResponse.of("application/json", index.answer(call.body())));
    new KeyRoutes(index).addTo(router);
    new StatsRoutes(config.pool(), index, watcher).addTo(router);
    purges.addTo(router);
    node.metrics().add(samples -> IndexMetrics.report(index, samples));
    node.metrics().add(samples -> ServerMetrics.report(watcher.health(), samples));

    Scope scope = new Scope(config);
    Optional<Duration> period = config.index().reconcileEvery();
    node.work(
        Role.INDEX,
        (job, progress) ->
            job.request() instanceof ReconcileRequest wanted
                ? reconcile.run(scope.servers(wanted.server()), progress)
                : purges.run(job, progress),
        period.map(every -> Schedule.every(every, "reconcile", ReconcileRequest.ALL)).stream()
            .toList());
    if (period.isPresent()) {
      Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
      node.board()
          .submitOnce(
              "reconcile-" + now.toEpochMilli(), ReconcileRequest.ALL, "the start of a node", now);
    }
    return KeyListing.local(index, journal, router);
  }

  private static KeyIndex open(Node node, Path directory) {
    NativeLibraries.loadRocksDb();
    Config.Index settings = node.config().index();
    URI url = node.url();
    return KeyIndex.start(
        IndexConfig.of(directory, node.config().directory(), url.getAuthority())
            .withMemoryBytes(settings.memoryBytes())
            .withLostRetention(settings.keepLost())
            .withStreamsSettings(
                Map.of("num.standby.replicas", String.valueOf(settings.standbys()))),
        node.journal(),
        (address, request) ->
            node.client()
                .ask(
                    URI.create(url.getScheme() + "://" + address),
                    new ApiRequest(Route.SHARD).withBody(request))
                .body());
  }
}
