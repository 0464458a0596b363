package io.keyjournal.recorder.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.GuardedValue;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.embedded.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A sink that lets a test act at the worst moment: after it has read a value, before it answers.
 */
public final class ScriptedSink implements AutoCloseable {
  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  public final Server address = new Server(Ports.LOOPBACK, Ports.free());
  public final AtomicInteger lookupRequests = new AtomicInteger();
  public final AtomicInteger lookups = new AtomicInteger();
  public volatile String token;
  public volatile long delayMillis;

  /** Whether it has only the routes of version 0.1.0. */
  public volatile boolean isOld;

  public volatile String kafkaCluster;
  public final List<GuardedValue.Offer> offers = new CopyOnWriteArrayList<>();
  public final AtomicInteger offerRequests = new AtomicInteger();

  public volatile boolean refusesOffers;
  public volatile boolean hangsInBody;

  /** Keys that must be asked for alone. */
  public final Set<String> unsettled = ConcurrentHashMap.newKeySet();

  private volatile BooleanSupplier mayAnswer = () -> true;
  private final Map<String, String> answers = new ConcurrentHashMap<>();
  private final AtomicReference<Callable<?>> meanwhile = new AtomicReference<>();
  private final AtomicReference<Runnable> onOffer = new AtomicReference<>(() -> {});
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer http;

  public ScriptedSink(Pool pool) throws IOException {
    http = HttpServer.create(new InetSocketAddress(address.host(), address.port()), 128);
    String guard =
        "{\"pool\":\"" + pool + "\",\"match\":[\"session:*\"],\"exclude\":[\"session:tmp*\"]";
    http.createContext(
        "/v1/guard",
        exchange ->
            answer(exchange, guard + ",\"kafkaCluster\":" + ApiJson.text(kafkaCluster) + "}"));
    http.createContext("/v1/guarded/values", this::takeOffers);
    http.createContext("/v1/guarded/lookups", this::lookUpAll);
    http.createContext("/v1/guarded/stale", exchange -> answer(exchange, isOld ? null : "{}"));
    http.createContext("/v1/guarded", this::lookUp);
    http.setExecutor(threads);
    http.start();
  }

  public URI url() {
    return URI.create("http://" + address);
  }

  public void hold(String key, String value) {
    hold(key, value.getBytes(UTF_8), 0, 600);
  }

  public void hold(String key, byte[] value, long flags, int ttl) {
    answers.put(
        key,
        "{\"valueBase64\":\"%s\",\"flags\":%d,\"ttl\":%d}"
            .formatted(Base64.getEncoder().encodeToString(value), flags, ttl));
  }

  public void drop(String key) {
    answers.remove(key);
  }

  public void duringNextOffer(Runnable action) {
    onOffer.set(action);
  }

  public void duringNextLookup(Callable<?> action) {
    meanwhile.set(action);
  }

  /** Answers no lookup before a condition has held. */
  public void answerOnce(BooleanSupplier condition) {
    mayAnswer = condition;
  }

  private void takeOffers(HttpExchange exchange) throws IOException {
    offerRequests.incrementAndGet();
    if (refusesOffers) {
      exchange.sendResponseHeaders(503, -1);
      exchange.close();
      return;
    }
    onOffer.getAndSet(() -> {}).run();
    Threads.sleep(delayMillis);
    offers.addAll(
        List.of(
            ApiJson.read(exchange.getRequestBody().readAllBytes(), GuardedValue.Offer[].class)));
    answer(exchange, isOld ? null : "{}");
  }

  private void lookUp(HttpExchange exchange) throws IOException {
    byte[] request = exchange.getRequestBody().readAllBytes();
    if (isOld == exchange.getRequestMethod().equals("POST")) {
      exchange.sendResponseHeaders(405, -1);
      exchange.close();
      return;
    }
    lookups.incrementAndGet();
    String body =
        answers.get(
            isOld
                ? exchange.getRequestURI().getQuery().substring("key=".length())
                : ApiJson.read(request, GuardedValue.Lookup.class).key());
    answerLookup(exchange, body);
  }

  private void lookUpAll(HttpExchange exchange) throws IOException {
    byte[] request = exchange.getRequestBody().readAllBytes();
    if (isOld) {
      answer(exchange, null);
      return;
    }
    GuardedValue.Lookup[] keys = ApiJson.read(request, GuardedValue.Lookup[].class);
    lookups.addAndGet(keys.length);
    answerLookup(
        exchange,
        Stream.of(keys)
            .map(
                asked ->
                    unsettled.contains(asked.key())
                        ? "{\"settled\":false}"
                        : "{\"settled\":true,\"item\":" + answers.get(asked.key()) + "}")
            .collect(Collectors.joining(",", "{\"answers\":[", "]}")));
  }

  private void answerLookup(HttpExchange exchange, String body) throws IOException {
    lookupRequests.incrementAndGet();
    Callable<?> action = meanwhile.getAndSet(null);
    try {
      awaitLeaveToAnswer();
      Thread.sleep(delayMillis);
      if (action != null) {
        Object unused = action.call();
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
    answer(exchange, body);
  }

  private synchronized void awaitLeaveToAnswer() {
    while (!mayAnswer.getAsBoolean()) {
      Threads.sleep(10);
    }
    mayAnswer = () -> true;
  }

  private void answer(HttpExchange exchange, String body) throws IOException {
    try (exchange) {
      String given = exchange.getRequestHeaders().getFirst("Authorization");
      if (token != null && !("Bearer " + token).equals(given)) {
        exchange.sendResponseHeaders(401, -1);
      } else if (body == null) {
        exchange.sendResponseHeaders(404, -1);
      } else {
        exchange.sendResponseHeaders(200, body.length());
        exchange.getResponseBody().flush();
        while (hangsInBody) {
          Threads.sleep(10);
        }
        exchange.getResponseBody().write(body.getBytes(UTF_8));
      }
    }
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
  }
}
