package io.keyjournal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A plain HTTP client of one node, which knows nothing of the product's records. */
record Api(URI url, Map<String, String> headers, HttpClient client) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient PLAIN =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Answer(int status, String text, HttpResponse<String> response) {
    JsonNode json() {
      try {
        return JSON.readTree(text);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    JsonNode ok() {
      assertThat(status).as(text).isBetween(200, 202);
      return json();
    }

    /** Checks that this is an RFC 9457 error of the status, and gives its detail. */
    String problem(int expected) {
      assertThat(status).as(text).isEqualTo(expected);
      assertThat(header("Content-Type")).startsWith("application/problem+json");
      assertThat(json().get("status").asInt()).isEqualTo(expected);
      assertThat(text).doesNotContain("Exception", "io.keyjournal", "java.");
      return json().get("detail").asText();
    }

    String header(String name) {
      return response.headers().firstValue(name).orElse("");
    }
  }

  Api(URI url) {
    this(url, Map.of(), PLAIN);
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptionsInstanceOf(UncheckedIOException.class);
  }

  Api with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Api(url, more, client);
  }

  Api as(String token) {
    return with("Authorization", "Bearer " + token);
  }

  Answer get(String path) {
    return send("GET", path, "");
  }

  /** Single quotes in the body stand for double ones. */
  Answer post(String path, String body) {
    return send("POST", path, body.replace('\'', '"'));
  }

  Answer send(String method, String path, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Duration.ofMinutes(1))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    headers.forEach(request::header);
    try {
      HttpResponse<String> response =
          client.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new Answer(response.statusCode(), response.body(), response);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sends a request's head just as it is written, and gives all of the response. */
  String raw(String head) throws IOException {
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      socket.getOutputStream().write((head + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  void awaitReady() {
    eventually().untilAsserted(() -> get("/readyz").ok());
  }

  void awaitCount(String query, long expected) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(get("/v1/count?" + query).ok().get("count").asLong())
                    .isEqualTo(expected));
  }

  /** Every key of a listing, a page at a time. */
  List<String> keys(String query) {
    List<String> keys = new ArrayList<>();
    JsonNode page = get("/v1/keys?" + query).ok();
    while (true) {
      keys.addAll(page.get("keys").findValuesAsText("key"));
      if (page.get("next").isNull()) {
        return keys;
      }
      page = get("/v1/keys?" + query + "&cursor=" + page.get("next").asText()).ok();
    }
  }

  String submit(String request) {
    return post("/v1/jobs", request).ok().get("id").asText();
  }

  JsonNode job(String id) {
    return get("/v1/jobs/" + id).ok();
  }

  JsonNode awaitJob(String id, String state) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(job(id).get("state").asText())
                    .as(() -> job(id).toString())
                    .isEqualTo(state));
    return job(id);
  }

  /** Runs a job, and gives it once it has ended in the state. */
  JsonNode run(String request, String state) {
    String path = "/v1/jobs/" + submit(request) + "?wait=20";
    JsonNode job = eventually().until(() -> get(path).ok(), now -> !now.get("finishedAt").isNull());
    assertThat(job.get("state").asText()).as(job.toString()).isEqualTo(state);
    return job;
  }
}
