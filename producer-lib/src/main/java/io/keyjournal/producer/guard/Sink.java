package io.keyjournal.producer.guard;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keyjournal.core.Glob;
import io.keyjournal.core.HttpTimeouts;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sink's HTTP routes for the guard. Thread-safe. */
final class Sink {
  private static final Logger LOG = LoggerFactory.getLogger(Sink.class);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final GuardSettings settings;
  private final String base;
  private final HttpClient http;
  private final AtomicBoolean probing = new AtomicBoolean();
  private final AtomicBoolean failing = new AtomicBoolean();
  private volatile boolean checked;
  private volatile boolean silent;

  Sink(GuardSettings settings) {
    this.settings = settings;
    base = settings.sink().toString().replaceAll("/+$", "");
    http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  }

  /** A sink that is down must not keep an app from starting; it is checked at first use. */
  void checkIfReachable() {
    try {
      check();
    } catch (UnavailableException e) {
      LOG.debug("the sink will be checked later", e);
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  private void check() throws InterruptedException {
    HttpResponse<byte[]> response = get("/v1/guard");
    switch (response.statusCode()) {
      case 200 -> checkGuard(parse(response));
      case 401, 403 ->
          throw refusal(settings.token().isEmpty() ? "needs a token" : "refuses the token");
      case 404 -> throw refusal("guards no keys: start it with --guard");
      default -> throw unavailable("it answers " + response.statusCode());
    }
    checked = true;
  }

  private void checkGuard(JsonNode guard) {
    String pool = guard.path("pool").asText();
    if (!pool.equals(settings.pool().name())) {
      throw refusal("serves the pool '%s', not '%s'".formatted(pool, settings.pool()));
    }
    List<Glob> guarded = globs(guard.path("match"));
    List<Glob> excluded = globs(guard.path("exclude"));
    for (Glob ours : settings.patterns()) {
      if (guarded.stream().noneMatch(theirs -> theirs.covers(ours))) {
        throw refusal("guards %s, which does not cover %s".formatted(guarded, ours));
      }
      if (excluded.stream().anyMatch(theirs -> theirs.covers(ours))) {
        throw refusal("excludes %s, which leaves nothing of %s".formatted(excluded, ours));
      }
    }
  }

  private static List<Glob> globs(JsonNode texts) {
    List<Glob> globs = new ArrayList<>();
    texts.forEach(text -> globs.add(Glob.parse(text.asText())));
    return globs;
  }

  /**
   * Whether the sink has stopped answering, so that asking would only cost a timeout. One request
   * at a time watches for its return. A refused connection is quick anyway, and does not count.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  boolean isSilent() {
    if (silent && probing.compareAndSet(false, true)) {
      http.sendAsync(request("/v1/guard"), HttpTimeouts.bodyWithin(settings.timeout()))
          .whenComplete(
              (response, failure) -> {
                silent = HttpTimeouts.timedOut(failure);
                probing.set(false);
              });
    }
    return silent;
  }

  /**
   * The vault's copy of a key.
   *
   * @throws UnavailableException if the sink cannot say
   */
  Optional<Copy> find(byte[] key) throws InterruptedException {
    try {
      if (!checked) {
        check();
      }
    } catch (BadInputException mismatch) {
      throw unavailable(Causes.describe(mismatch));
    }
    HttpResponse<byte[]> response = get("/v1/guarded?key=" + percentEncoded(Key.wrap(key)));
    Optional<Copy> copy =
        switch (response.statusCode()) {
          case 200 -> Optional.of(copyIn(parse(response))).filter(found -> found.ttl() >= 0);
          case 404 -> Optional.empty();
          default -> throw unavailable("it answers " + response.statusCode());
        };
    if (failing.compareAndSet(true, false)) {
      LOG.info("the sink at {} answers again", base);
    }
    return copy;
  }

  private static String percentEncoded(Key key) {
    String bytes = new String(key.bytes(), StandardCharsets.ISO_8859_1);
    return URLEncoder.encode(bytes, StandardCharsets.ISO_8859_1).replace("+", "%20");
  }

  private Copy copyIn(JsonNode item) {
    try {
      return Copy.of(
          Base64.getDecoder().decode(item.required("valueBase64").asText()),
          (int) item.required("flags").asLong(),
          item.required("ttl").asInt());
    } catch (IllegalArgumentException e) {
      throw unavailable("its answer is no guarded value");
    }
  }

  private JsonNode parse(HttpResponse<byte[]> response) {
    try {
      return JSON.readTree(response.body());
    } catch (IOException e) {
      // The parser's message would quote the body, which may be a value.
      throw unavailable("its answer is not JSON");
    }
  }

  private HttpResponse<byte[]> get(String path) throws InterruptedException {
    try {
      return http.send(request(path), HttpTimeouts.bodyWithin(settings.timeout()));
    } catch (IOException e) {
      if (HttpTimeouts.timedOut(e)) {
        silent = true;
        isSilent();
        throw unavailable("it does not answer");
      }
      throw unavailable(
          e instanceof ConnectException ? "it takes no connection" : Causes.describe(e));
    }
  }

  private HttpRequest request(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path)).timeout(settings.timeout());
    if (!settings.token().isEmpty()) {
      request.header("Authorization", "Bearer " + settings.token());
    }
    return request.build();
  }

  private BadInputException refusal(String reason) {
    return new BadInputException("the sink at " + base + " " + reason);
  }

  private UnavailableException unavailable(String reason) {
    if (failing.compareAndSet(false, true)) {
      LOG.warn("guarded misses cannot be repaired from {}: {}", base, reason);
    }
    return new UnavailableException(reason);
  }
}
