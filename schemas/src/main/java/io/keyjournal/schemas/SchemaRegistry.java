package io.keyjournal.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;

/**
 * One subject of a registry that speaks Confluent's REST API. Whatever is not a clear answer is an
 * {@link UnavailableException}. Thread-safe.
 */
public final class SchemaRegistry {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int SCHEMA_NOT_FOUND = 40403;
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Answer(int status, JsonNode body) {}

  private final String base;
  private final Optional<String> credentials;
  private final String subject;
  private final Duration timeout;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** The URL may have {@code user:password@}, percent-encoded, for basic authentication. */
  public SchemaRegistry(URI url, String subject, Duration timeout) {
    checkUrl(url);
    String port = url.getPort() < 0 ? "" : ":" + url.getPort();
    base = url.getScheme() + "://" + url.getHost() + port + url.getRawPath().replaceAll("/+$", "");
    credentials = Optional.ofNullable(url.getUserInfo());
    this.subject = subject;
    this.timeout = timeout;
  }

  /** Refuses a URL that cannot be a registry's, without quoting it: it may hold a password. */
  public static void checkUrl(URI url) {
    if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("https?")) {
      throw new BadInputException(
          "the Schema Registry's URL must be http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH]");
    }
  }

  /** The schema's id. It is looked up first, as an app often has no right to register. */
  int idOf(Schema schema) {
    String body = JSON.createObjectNode().put("schema", schema.toString()).toString();
    Answer answer = post("/subjects/" + subject, body);
    if (answer.status == 404) {
      answer = post("/subjects/" + subject + "/versions", body);
    }
    if (answer.status != 200 || !answer.body.path("id").isInt()) {
      throw unexpected(answer);
    }
    return answer.body.path("id").intValue();
  }

  /** The text of the schema with this id; empty only if the registry says that there is none. */
  Optional<String> schemaOf(int id) {
    // Ids are unique only within a context, and the subject says which.
    Answer answer = send(request("/schemas/ids/" + id + "?subject=" + subject));
    if (answer.status == 404 && answer.body.path("error_code").asInt() == SCHEMA_NOT_FOUND) {
      return Optional.empty();
    }
    if (answer.status != 200 || !answer.body.path("schema").isTextual()) {
      throw unexpected(answer);
    }
    return Optional.of(answer.body.path("schema").textValue());
  }

  private Answer post(String path, String body) {
    return send(
        request(path)
            .header("Content-Type", MEDIA_TYPE)
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .header("Accept", MEDIA_TYPE + ", application/json")
            .timeout(timeout);
    credentials.ifPresent(
        secret ->
            request.header(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(secret.getBytes(UTF_8))));
    return request;
  }

  private Answer send(HttpRequest.Builder request) {
    try {
      HttpResponse<byte[]> response = http.send(request.build(), bodyInTime());
      return new Answer(response.statusCode(), parse(response.body()));
    } catch (IOException e) {
      String cause =
          e instanceof ConnectException || Causes.timedOut(e) ? "" : ": " + Causes.describe(e);
      throw new UnavailableException(
          "the Schema Registry at " + base + " does not answer" + cause, e);
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /** The timeout of a JDK request ends with the headers. This gives the body one too, from now. */
  @SuppressWarnings("FutureReturnValueIgnored") // It is the body's own future.
  private BodyHandler<byte[]> bodyInTime() {
    long deadline = System.nanoTime() + timeout.toNanos();
    return headers -> {
      BodySubscriber<byte[]> body = BodySubscribers.ofByteArray();
      body.getBody()
          .toCompletableFuture()
          .orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      return body;
    };
  }

  /** A proxy's error page is no JSON; its status then says enough. */
  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  private UnavailableException unexpected(Answer answer) {
    String reason =
        answer.status == 401 || answer.status == 403
            ? "check its user and password"
            : answer.body.path("message").asText("not as a registry does");
    return new UnavailableException(
        "the Schema Registry at %s answers %d: %s"
            .formatted(base, answer.status, Printable.of(reason)));
  }
}
