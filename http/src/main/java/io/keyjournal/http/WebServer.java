package io.keyjournal.http;

import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.keyjournal.api.Health;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.UnavailableException;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/**
 * Answers HTTP, always with {@code /healthz} and {@code /metrics}. It starts before what it serves,
 * so routes join as their parts start, and answer 503 until then.
 */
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

  private final AccessControl access;
  private final Metrics metrics;
  private final Map<Route, Function<IncomingRequest, ApiResponse>> endpoints =
      new ConcurrentHashMap<>();
  private final Javalin javalin;

  private WebServer(Pool pool, ListenSocket socket, Set<Route> routes, Consumer<Samples> source) {
    access = socket.access();
    metrics = new Metrics(pool);
    metrics.add(source);
    json(Route.HEALTH, call -> new Health("ok"));
    reply(Route.METRICS, call -> metrics.scrape());
    javalin = Javalin.create(config -> configure(config, socket, routes)).start();
  }

  /** For a node: every route, and the console's files at {@code /}. */
  public static WebServer ofNode(Pool pool, ListenSocket socket, Consumer<Samples> source) {
    return new WebServer(pool, socket, EnumSet.allOf(Route.class), source);
  }

  /** For a long command such as {@code mirror}: no route but the two. */
  public static WebServer ofMetrics(Pool pool, ListenSocket socket, Consumer<Samples> source) {
    return new WebServer(pool, socket, EnumSet.of(Route.METRICS, Route.HEALTH), source);
  }

  /** For the proxy: those two, and {@code /readyz} once that is given an endpoint. */
  public static WebServer ofProbes(Pool pool, ListenSocket socket, Consumer<Samples> source) {
    return new WebServer(
        pool, socket, EnumSet.of(Route.METRICS, Route.HEALTH, Route.READY), source);
  }

  public void reply(Route route, Function<IncomingRequest, ApiResponse> endpoint) {
    endpoints.put(route, endpoint);
  }

  /** For an endpoint whose answer is a record of the API. */
  public void json(Route route, Function<IncomingRequest, Record> endpoint) {
    reply(route, endpoint.andThen(ApiResponse::json));
  }

  /** The source is asked at each scrape. */
  public void measure(Consumer<Samples> source) {
    metrics.add(source);
  }

  private void configure(JavalinConfig config, ListenSocket listener, Set<Route> routes) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.jetty.addConnector((server, http) -> connector(server, http, listener));
    config.jetty.modifyServer(server -> server.setErrorHandler(WebServer::malformed));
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
    config.routes.exception(
        Exception.class, (e, context) -> send(context, ProblemException.of(e).response()));
    config.routes.exception(HttpResponseException.class, WebServer::noSuchRoute);
  }

  private static Connector connector(Server server, HttpConfiguration http, ListenSocket listener) {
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
      IncomingRequest call =
          new IncomingRequest(route, context, access.admit(context, route.permission()));
      reply = endpoints.getOrDefault(route, WebServer::notStarted).apply(call);
    } catch (RuntimeException e) {
      reply = ProblemException.of(e).response();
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
    metrics
        .meters()
        .timer("keyjournal.http.requests", tags)
        .record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
  }

  private static ApiResponse notStarted(IncomingRequest call) {
    throw new UnavailableException("the service is starting");
  }

  /** Answers what Jetty refuses before any route sees it in the same form as every other error. */
  private static boolean malformed(Request request, Response response, Callback callback) {
    String detail = "the request was refused: " + request.getAttribute(ErrorHandler.ERROR_MESSAGE);
    ApiResponse reply = new ProblemException(response.getStatus(), detail).response();
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, reply.contentType());
    response.write(true, ByteBuffer.wrap(reply.body()), callback);
    return true;
  }

  private static void noSuchRoute(HttpResponseException failure, Context context) {
    if (failure.getStatus() == 405) {
      context.header("Allow", String.join(", ", failure.getDetails().values()));
    }
    send(
        context,
        new ProblemException(
                failure.getStatus(), "no route takes this request; /openapi.json lists them")
            .response());
  }

  private static void send(Context context, ApiResponse reply) {
    if (reply.status() == 401) {
      context.header("WWW-Authenticate", "Bearer");
    } else if (reply.status() == 503) {
      context.header("Retry-After", "1");
    } else if (reply.location() != null) {
      context.header("Location", reply.location());
    }
    context.res().setContentLength(reply.body().length);
    context.status(reply.status()).contentType(reply.contentType()).result(reply.body());
  }

  @Override
  public void close() {
    javalin.stop();
  }
}
