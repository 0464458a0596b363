package io.keyjournal.server.metrics;

import io.keyjournal.api.Health;
import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.server.http.Listener;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.http.WebServer;
import java.net.URI;
import java.util.EnumSet;
import java.util.function.Consumer;

/**
 * Serves only {@code /metrics} and {@code /healthz}, for a long command such as {@code mirror}. It
 * takes the {@code http} and {@code tokens} settings as a service does.
 */
public final class MetricsEndpoint implements AutoCloseable {
  private final URI url;
  private final WebServer web;

  /** The source is asked at each scrape. */
  public MetricsEndpoint(Config config, Consumer<Samples> source) {
    Metrics metrics = new Metrics(config.pool());
    metrics.add(source);
    Router router = new Router();
    metrics.addTo(router);
    router.json(Route.HEALTH, call -> new Health("ok"));
    Listener listener = new Listener(config);
    url = listener.url().resolve(Route.METRICS.path());
    web =
        new WebServer(listener, EnumSet.of(Route.METRICS, Route.HEALTH), router, metrics.meters());
  }

  public URI url() {
    return url;
  }

  @Override
  public void close() {
    web.close();
  }
}
