package io.keyjournal.server;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.KeyPage;
import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.server.http.Call;
import io.keyjournal.server.http.Listener;
import io.keyjournal.server.http.OpenApi;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.http.WebServer;
import io.keyjournal.server.metrics.Metrics;
import java.util.EnumSet;
import java.util.List;

/** What faces callers. It is up before Kafka is, so that probes answer while the rest starts. */
record Front(Router router, Metrics metrics, WebServer web) implements AutoCloseable {
  static Front start(Config config, Listener listener, Probes probes) {
    Router router = new Router();
    probes.addTo(router);
    Metrics metrics = new Metrics(config.pool());
    metrics.addTo(router);
    metrics.add(
        samples -> samples.gauge("ready", "Whether /readyz passes", probes.obstacle().isEmpty()));
    router.json(Route.CALLER, Call::caller);
    router.reply(Route.OPENAPI, call -> OpenApi.reply());
    WebServer web = new WebServer(listener, EnumSet.allOf(Route.class), router, metrics.meters());
    // The first use of Jackson takes a while, which no caller should have to wait for.
    ApiJson.bytes(new KeyPage(List.of(), null));
    return new Front(router, metrics, web);
  }

  @Override
  public void close() {
    web.close();
  }
}
