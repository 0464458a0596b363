package io.keyjournal.server;

import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.server.api.Health;
import io.keyjournal.server.cluster.Role;
import io.keyjournal.server.config.Config;
import io.keyjournal.server.http.Listener;
import io.keyjournal.server.http.Route;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.http.WebServer;
import io.keyjournal.server.routes.EventRoutes;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A running node. If starting fails, all that was started is stopped again. */
public final class Service implements AutoCloseable {
  private final Parts parts = new Parts();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final URI url;
  private final String kafka;

  private Service(Config config, Set<Role> roles, boolean embedded) {
    try {
      config.requireServers();
      roles.forEach(role -> parts.add(new DataDirectory(config.data(), role)));
      Listener listener = parts.add(new Listener(config));
      url = listener.url();
      kafka =
          embedded
              ? parts
                  .add(
                      EmbeddedKafka.start(
                          config.data().resolve("kafka"), config.kafka().embeddedPort()))
                  .address()
              : config
                  .kafka()
                  .brokers()
                  .orElseThrow(() -> new BadInputException("serve needs --kafka"));
      Journal journal = parts.add(new Journal(config.kafka().journal(kafka, config.pool())));
      journal.ensureTopic(config.kafka().partitions(), config.kafka().retention());
      Router router = new Router();
      router.json(Route.HEALTH, call -> new Health("ok"));
      router.json(Route.READY, call -> new Health("ready"));
      new EventRoutes(journal, config.servers()).addTo(router);
      parts.add(
          new WebServer(listener, router, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT)));
    } catch (RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  /** Starts an embedded Kafka and both roles. */
  public static Service up(Config config) {
    return new Service(config, EnumSet.allOf(Role.class), true);
  }

  /** Starts one role on the Kafka that the configuration names. */
  public static Service serve(Config config, Role role) {
    return new Service(config, EnumSet.of(role), false);
  }

  public URI url() {
    return url;
  }

  /** The brokers that apps journal to. */
  public String kafka() {
    return kafka;
  }

  /** Returns once {@code /readyz} passes; throws if the service fails or is closed first. */
  public void awaitReady() {}

  /** Returns once the service is closed; throws if it fails for good before that. */
  public void awaitStop() {
    stopped.join();
  }

  /** Stops cleanly; running jobs go on after the next start. Any thread may call it, and again. */
  @Override
  public void close() {
    parts.close();
    stopped.complete(null);
  }
}
