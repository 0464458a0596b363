package io.keyjournal.http;

import io.keyjournal.api.Caller;
import io.keyjournal.api.Health;
import io.keyjournal.api.Route;
import io.keyjournal.api.Route.Permission;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.BackgroundTask;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/**
 * Answers HTTP, always with {@code /healthz} and {@code /metrics}. It starts before what it serves,
 * so routes join as their parts start, and answer 503 until then. Jetty's own threads never wait,
 * so the routes that need no token, which are answered on them, must not either.
 */
public final class WebServer implements AutoCloseable {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final int MAX_HEADER_BYTES = 64 << 10;
  private static final int MAX_CONNECTIONS =
      (int) Math.max(1024, Math.min(16_384, HEAP / (6 * MAX_HEADER_BYTES)));
  private static final long BUFFERED_BYTES = Math.max(2 * HttpExchange.MAX_BODY_BYTES, HEAP / 16);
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
  private final Map<String, List<Route>> routesByPath;
  private final boolean hasConsole;
  private final Map<Route, Function<IncomingRequest, ApiResponse>> endpoints =
      new ConcurrentHashMap<>();
  private final AtomicLong guardBytes = new AtomicLong(BUFFERED_BYTES);
  private final AtomicLong otherBytes = new AtomicLong(BUFFERED_BYTES);
  private final ClientConnections connections =
      new ClientConnections(MAX_CONNECTIONS, InstantSource.system());
  private final Server jetty = new Server();
  private final RequestWorkers workers = new RequestWorkers(jetty.getScheduler());
  private final BackgroundTask slowClients;
  private volatile Predicate<IncomingRequest> isLogin = call -> false;

  private WebServer(Pool pool, ListenSocket socket, Set<Route> routes, Consumer<Samples> source) {
    access = socket.access();
    routesByPath = routes.stream().collect(Collectors.groupingBy(Route::path));
    hasConsole = routes.contains(Route.CALLER);
    metrics = new Metrics(pool);
    metrics.add(source);
    json(Route.HEALTH, call -> new Health("ok"));
    reply(Route.METRICS, call -> metrics.scrape());
    jetty.setErrorHandler(WebServer::malformed);
    jetty.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            accept(request, response, callback);
            return true;
          }
        });
    try {
      jetty.addConnector(connector(socket));
      jetty.start();
    } catch (Exception e) {
      throw new KeyJournalException("the web server cannot start: " + Causes.describe(e), e);
    }
    slowClients =
        BackgroundTask.start("slow-clients", Duration.ofSeconds(1), connections::closeSlowOnes);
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

  /** Says which small posts of events get the guard's room. The test must not block. */
  public void countAsLogins(Predicate<IncomingRequest> test) {
    isLogin = test;
  }

  /** The source is asked at each scrape. */
  public void measure(Consumer<Samples> source) {
    metrics.add(source);
  }

  private ServerConnector connector(ListenSocket listener) throws IOException {
    HttpConfiguration http = new HttpConfiguration();
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    http.setSendServerVersion(false);
    // Each connection would keep a table of its own, many times the size of its headers.
    http.setHeaderCacheSize(0);
    HttpConnectionFactory plain = new HttpConnectionFactory(http);
    plain.addEventListener(connections);
    SslContextFactory.Server tls = null;
    if (listener.tls().isPresent()) {
      tls = new SslContextFactory.Server();
      tls.setSslContext(listener.tls().get());
      // Probes call by address, which no certificate names.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector = new ServerConnector(jetty, tls, plain);
    connector.open(listener.channel());
    return connector;
  }

  private void accept(Request request, Response response, Callback callback) {
    SECURITY_HEADERS.forEach(response.getHeaders()::put);
    String path = Request.getPathInContext(request).replaceFirst("(?<=.)/$", "");
    String last = path.substring(path.lastIndexOf('/') + 1);
    String template = path.substring(0, path.length() - last.length()) + "{id}";
    List<Route> here =
        routesByPath.getOrDefault(path, routesByPath.getOrDefault(template, List.of()));
    String method = request.getMethod().equals("HEAD") ? "GET" : request.getMethod();
    Route route = here.stream().filter(r -> r.method().equals(method)).findFirst().orElse(null);
    long start = System.nanoTime();
    HttpExchange exchange =
        new HttpExchange(
            request,
            response,
            callback,
            connections,
            route != null && RequestClass.isGuards(route) ? guardBytes : otherBytes,
            route == null ? status -> {} : status -> metrics.answered(route, status, start));
    try {
      access.checkHost(request.getHeaders());
      if (route != null) {
        Caller caller = access.admit(request.getHeaders(), route.permission());
        exchange.readBody(
            route.permission() == Permission.NONE
                ? HttpExchange.SMALL_BYTES
                : HttpExchange.MAX_BODY_BYTES,
            body -> {
              try {
                dispatch(new IncomingRequest(route, request, last, caller, body), exchange);
              } catch (RuntimeException e) {
                exchange.refuse(e);
              }
            });
      } else if (here.isEmpty()) {
        exchange.send(
            ConsoleFiles.find(hasConsole && method.equals("GET") ? path : "")
                .orElseThrow(() -> noSuchRoute(404)));
      } else {
        String allowed = here.stream().map(Route::method).collect(Collectors.joining(", "));
        response.getHeaders().put(HttpHeader.ALLOW, allowed.replace("GET", "GET, HEAD"));
        throw noSuchRoute(405);
      }
    } catch (RuntimeException e) {
      exchange.refuse(e);
    }
  }

  private void dispatch(IncomingRequest call, HttpExchange exchange) {
    if (call.route().permission() == Permission.NONE) {
      exchange.send(answer(call));
      return;
    }
    RequestClass usual = RequestClass.of(call);
    RequestClass kind =
        usual == RequestClass.EVENTS && isLogin.test(call) ? RequestClass.LOGIN : usual;
    // What has changed something must say so, and another node is no slow reader.
    boolean refusable =
        kind == RequestClass.SCAN
            || kind == RequestClass.LOGIN
            || call.route().method().equals("GET");
    Consumer<ApiResponse> sender =
        refusable && kind != RequestClass.METRICS ? exchange::sendIfRoom : exchange::send;
    workers.run(
        kind,
        () -> sender.accept(answer(call)),
        () -> exchange.refuse(HttpExchange.busy(kind.plural)));
  }

  private ApiResponse answer(IncomingRequest call) {
    try {
      return endpoints.getOrDefault(call.route(), WebServer::notStarted).apply(call);
    } catch (RuntimeException | Error e) {
      return ProblemException.of(e).response();
    }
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

  private static ProblemException noSuchRoute(int status) {
    return new ProblemException(status, "no route takes this request; /openapi.json lists them");
  }

  @Override
  public void close() {
    slowClients.close();
    LifeCycle.stop(jetty);
    workers.close();
  }
}
