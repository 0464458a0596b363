package io.keyjournal.api.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Problem;
import io.keyjournal.api.Route;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.thread.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ApiClientTest {
  private static final ApiRequest HEALTH = new ApiRequest(Route.HEALTH);

  /** The two ways to send, which must behave alike. */
  enum Way {
    BLOCKING,
    ASYNC;

    ApiResponse send(ApiClient client, ApiRequest request) {
      return this == BLOCKING ? client.send(request) : Threads.result(client.sendAsync(request));
    }
  }

  private final HttpServer server;

  ApiClientTest() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private ApiClient answeredBy(HttpHandler handler) {
    server.createContext("/", handler);
    return new ApiClient(
        "127.0.0.1:" + server.getAddress().getPort(),
        ApiClient.Options.DEFAULT.withToken(Optional.of("secret")));
  }

  private static void answer(HttpExchange exchange, int status, String type, byte[] body)
      throws IOException {
    exchange.getResponseHeaders().add("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  @ParameterizedTest
  @EnumSource
  void sendsTheTokenTheQueryAndTheBody(Way way) {
    ApiClient client =
        answeredBy(
            exchange -> {
              String seen =
                  String.join(
                      " ",
                      exchange.getRequestMethod(),
                      exchange.getRequestURI().toString(),
                      exchange.getRequestHeaders().getFirst("Authorization"),
                      new String(exchange.getRequestBody().readAllBytes(), UTF_8));
              answer(exchange, 200, ApiResponse.JSON, ApiJson.bytes(seen));
            });
    ApiRequest request =
        new ApiRequest(Route.EVENTS).with("key", Key.of("a+ é")).withJson(List.of(1));

    assertThat(way.send(client, request).read(String.class))
        .isEqualTo("POST /v1/events?key=a%2B%20%C3%A9 Bearer secret [1]");
  }

  @ParameterizedTest
  @EnumSource
  void anErrorIsAnAnswerWithItsCause(Way way) {
    byte[] problem = ApiJson.bytes(new Problem("about:blank", "Bad", 400, "a typo", null));
    ApiClient client = answeredBy(exchange -> answer(exchange, 400, ApiResponse.PROBLEM, problem));

    assertThat(way.send(client, HEALTH).problem()).contains("a typo");
    assertThatExceptionOfType(BadInputException.class)
        .isThrownBy(() -> client.call(HEALTH, String.class))
        .withMessage("a typo");
  }

  @ParameterizedTest
  @EnumSource
  void aBodyThatStallsTimesOut(Way way) {
    ApiClient client =
        answeredBy(
            exchange -> {
              exchange.sendResponseHeaders(200, 100);
              exchange.getResponseBody().write('{');
              exchange.getResponseBody().flush();
            });

    assertThatExceptionOfType(NoAnswerException.class)
        .isThrownBy(() -> way.send(client.within(Duration.ofMillis(500)), HEALTH))
        .matches(failure -> Causes.timedOut(failure) && !failure.isRefused());
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedConnectionIsNoTimeout(Way way) {
    ApiClient client = answeredBy(HttpExchange::close);
    server.stop(0);

    assertThatExceptionOfType(NoAnswerException.class)
        .isThrownBy(() -> way.send(client, HEALTH))
        .matches(failure -> failure.isRefused() && !Causes.timedOut(failure));
  }
}
