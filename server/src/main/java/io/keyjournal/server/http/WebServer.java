package io.keyjournal.server.http;

import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiResponse;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The HTTP listener: the API's routes, and the console's files at {@code /}. */
public final class WebServer implements AutoCloseable {
  private static final String CONSOLE = "/console";
  private static final int MAX_HEADER_BYTES = 64 << 10;
  private static final Map<String, String> SECURITY_HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none';"
              + " form-action 'self'; frame-ancestors 'none'",
          "X-Content-Type-Options",
          "nosniff",
          "X-Frame-Options",
          "DENY",
          "Referrer-Policy",
          "no-referrer",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  private final Access access;
  private final Router router;
  private final MeterRegistry meters;
  private final Javalin javalin;

  /** Starts answering on a socket that is already bound. */
  public WebServer(Listener listener, Set<Route> routes, Router router, MeterRegistry meters) {
    access = listener.access();
    this.router = router;
    this.meters = meters;
    javalin = Javalin.create(config -> configure(config, listener, routes)).start();
  }

  private void configure(JavalinConfig config, Listener listener, Set<Route> routes) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.jetty.addConnector((server, http) -> connector(server, http, listener));
    config.jetty.modifyServer(server -> server.setErrorHandler(new MalformedRequests()));
    if (routes.contains(Route.CALLER)) {
      config.staticFiles.add(
          files -> {
            files.directory = CONSOLE;
            files.headers = Map.of();
          });
    }
    config.routes.before(
        context -> {
          SECURITY_HEADERS.forEach(context::header);
          access.checkHost(context);
        });
    for (Route route : routes) {
      config.routes.addHttpHandler(
          HandlerType.findOrCreate(route.method()),
          route.path(),
          context -> handle(route, context));
      if (route.method().equals("GET")) {
        // Javalin would answer 200 unasked, and so pass a probe that should fail.
        config.routes.head(route.path(), context -> handle(route, context));
      }
    }
    config.routes.exception(Exception.class, (e, context) -> send(context, Problems.of(e)));
    config.routes.exception(HttpResponseException.class, WebServer::noSuchRoute);
  }

  private static Connector connector(Server server, HttpConfiguration http, Listener listener) {
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    http.setSendServerVersion(false);
    HttpConnectionFactory plain = new HttpConnectionFactory(http);
    SslContextFactory.Server tls = null;
    if (listener.tls().isPresent()) {
      tls = new SslContextFactory.Server();
      tls.setSslContext(listener.tls().get());
      // Probes call by address, which no certificate names.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector = new ServerConnector(server, tls, plain);
    try {
      connector.open(listener.channel());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return connector;
  }

  private void handle(Route route, Context context) {
    long start = System.nanoTime();
    ApiResponse reply;
    try {
      reply = router.answer(new Call(route, context, access.admit(context, route.permission())));
    } catch (RuntimeException e) {
      reply = Problems.of(e);
    }
    send(context, reply);
    Tags tags =
        Tags.of(
            "method",
            route.method(),
            "route",
            route.path(),
            "status",
            String.valueOf(reply.status()));
    meters
        .timer("keyjournal.http.requests", tags)
        .record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
  }

  private static void noSuchRoute(HttpResponseException failure, Context context) {
    if (failure.getStatus() == 405) {
      context.header("Allow", String.join(", ", failure.getDetails().values()));
    }
    send(
        context,
        Problems.of(failure.getStatus(), "no route takes this request; /openapi.json lists them"));
  }

  private static void send(Context context, ApiResponse reply) {
    reply.headers().forEach(context::header);
    context.res().setContentLength(reply.body().length);
    context.status(reply.status()).contentType(reply.contentType()).result(reply.body());
  }

  @Override
  public void close() {
    javalin.stop();
  }
}
