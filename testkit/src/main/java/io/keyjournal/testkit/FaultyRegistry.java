package io.keyjournal.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A Schema Registry of one subject, behind basic auth, that fails when and how a test says. */
public final class FaultyRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String LOGIN =
      "Basic " + Base64.getEncoder().encodeToString("shop:p@ss/word".getBytes(UTF_8));

  private final HttpServer http;
  private final List<String> schemas = new CopyOnWriteArrayList<>();
  private volatile int failure;
  private volatile boolean readOnly;

  public FaultyRegistry() throws IOException {
    http =
        HttpServer.create(
            (InetSocketAddress) new Server(Ports.LOOPBACK, Ports.free()).resolve(), 0);
    http.createContext("/registry", this::handle);
    http.start();
  }

  /** With the right user and password. */
  public URI url() {
    int port = http.getAddress().getPort();
    return URI.create("http://shop:p%40ss%2Fword@" + Ports.LOOPBACK + ":" + port + "/registry/");
  }

  /** Registers a schema as another client would, and returns its id. */
  public int add(String schema) {
    schemas.add(schema);
    return schemas.size();
  }

  /** Answers everything with a proxy's error page of this status; 0 ends that. */
  public void failWith(int status) {
    failure = status;
  }

  public void refuseToRegister() {
    readOnly = true;
  }

  private void handle(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    if (failure != 0) {
      answer(exchange, failure, "<html>no upstream</html>");
    } else if (!LOGIN.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      answer(exchange, 401, "{}");
    } else if (path.startsWith("/registry/schemas/ids/")) {
      int id = Integer.parseInt(path.substring(path.lastIndexOf('/') + 1));
      describe(exchange, id <= schemas.size() ? id : 0);
    } else if (path.endsWith("/versions") && readOnly) {
      answer(exchange, 403, "{}");
    } else {
      String schema = JSON.readTree(exchange.getRequestBody()).path("schema").asText();
      describe(exchange, path.endsWith("/versions") ? add(schema) : schemas.indexOf(schema) + 1);
    }
  }

  private void describe(HttpExchange exchange, int id) throws IOException {
    if (id <= 0) {
      answer(exchange, 404, "{\"error_code\":40403,\"message\":\"Schema not found\"}");
    } else {
      answer(
          exchange, 200, JSON.writeValueAsString(Map.of("id", id, "schema", schemas.get(id - 1))));
    }
  }

  private static void answer(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    http.stop(0);
  }
}
