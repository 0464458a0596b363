package io.keyjournal.server;

import io.keyjournal.index.IndexConfig;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.schemas.operation.KeyJournalException;
import io.keyjournal.server.cluster.Role;
import io.keyjournal.server.config.Config;
import io.keyjournal.server.config.IndexSettings;
import io.keyjournal.server.http.Reply;
import io.keyjournal.server.http.Route;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.metrics.IndexMetrics;
import io.keyjournal.server.metrics.ServerWatch;
import io.keyjournal.server.routes.KeyListing;
import io.keyjournal.server.routes.KeyRoutes;
import io.keyjournal.server.routes.StatsRoutes;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Wires up an index node: the index with its routes, reconciling and purging. */
final class IndexRole {
  private IndexRole() {}

  /** Returns how a sink in the same process lists keys. */
  static KeyListing start(Node node, Path directory) {
    Config config = node.config();
    KeyIndex index = node.parts().add(open(node, directory));
    Router router = node.router();
    router.reply(Route.SHARD, call -> Reply.of("application/json", index.answer(call.body())));
    new KeyRoutes(index).addTo(router);
    ServerWatch watch = node.parts().add(new ServerWatch(config.servers(), config.memcached()));
    new StatsRoutes(config.pool(), index, watch).addTo(router);
    node.metrics().add(watch::report);
    node.metrics().add(samples -> IndexMetrics.report(index, samples));
    node.probes().require(() -> index.status().problem());
    node.work(
        Role.INDEX,
        (job, progress) -> {
          throw new KeyJournalException("no " + job.type() + " yet");
        },
        List.of());
    return KeyListing.local(index, node.journal(), router);
  }

  private static KeyIndex open(Node node, Path directory) {
    IndexSettings settings = node.config().index();
    URI url = node.url();
    return KeyIndex.start(
        IndexConfig.of(directory, node.config().directory(), url.getAuthority())
            .withMemoryBytes(settings.memoryBytes())
            .withStreamsSettings(
                Map.of("num.standby.replicas", String.valueOf(settings.standbys()))),
        node.journal(),
        (address, request) ->
            node.client().ask(URI.create(url.getScheme() + "://" + address), Route.SHARD, request));
  }
}
