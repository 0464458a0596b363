package io.keyjournal.cli.client;

import io.keyjournal.api.Json;
import io.keyjournal.api.Keyed;
import io.keyjournal.api.Paged;
import io.keyjournal.api.Problem;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.wire.Pem;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** One service's HTTP API. It uses the JDK's older client, which starts far sooner than the new. */
public final class ServiceClient {
  private static final int CONNECT_MILLIS = 5000;
  private static final int ANSWER_MILLIS = (int) Duration.ofMinutes(10).toMillis();

  private final String base;
  private final Optional<String> token;
  private final Optional<SSLSocketFactory> tls;

  public ServiceClient(String url, Optional<String> token, Optional<Path> authorities) {
    base = checked(url.contains("://") ? url : "http://" + url);
    this.token = token;
    tls = authorities.map(ServiceClient::trusting);
    if (token.isPresent() && !token.get().matches("\\p{Graph}+")) {
      throw new BadInputException("a token is one word of printable ASCII");
    }
  }

  private static SSLSocketFactory trusting(Path authorities) {
    return Pem.context(Optional.of(authorities), Optional.empty(), Optional.empty())
        .getSocketFactory();
  }

  private static String checked(String url) {
    String advice = "the service's URL must be like http://HOST:PORT, with no password or query";
    try {
      URI uri = new URI(url);
      if (!url.matches("https?://[^@?#]+") || uri.getHost() == null || uri.getPort() > 65_535) {
        throw new BadInputException(advice);
      }
      return url.replaceFirst("/+$", "");
    } catch (URISyntaxException e) {
      throw new BadInputException(advice, e);
    }
  }

  public <T> T get(Target target, Class<T> answer) {
    return call("GET", target, null, answer);
  }

  public <T> T post(Target target, @Nullable Object body, Class<T> answer) {
    return call("POST", target, body == null ? new byte[0] : Json.bytes(body), answer);
  }

  public <T> T delete(Target target, Class<T> answer) {
    return call("DELETE", target, null, answer);
  }

  /**
   * Hands over each page of a listing, up to a number of keys in all, while it fetches the next.
   * Returns the next cursor.
   */
  public <T extends Keyed> @Nullable String pages(
      Target listing,
      Class<? extends Paged<T>> type,
      @Nullable String start,
      long most,
      Consumer<List<T>> each) {
    Paged<T> page = page(listing, type, start, most);
    for (long left = most - page.keys().size();
        page.next() != null && left > 0;
        left -= page.keys().size()) {
      String cursor = page.next();
      long wanted = left;
      CompletableFuture<Paged<T>> next =
          Threads.call("page", () -> page(listing, type, cursor, wanted));
      each.accept(page.keys());
      page = Threads.result(next);
    }
    each.accept(page.keys());
    return page.next();
  }

  private <P> P page(Target listing, Class<P> type, @Nullable String cursor, long most) {
    return get(listing.with("limit", Math.min(most, 10_000)).with("cursor", cursor), type);
  }

  private <T> T call(String method, Target target, byte @Nullable [] body, Class<T> answer) {
    try {
      HttpURLConnection call = open(method, target);
      if (body != null) {
        call.setRequestProperty("Content-Type", "application/json");
        call.setDoOutput(true);
        call.getOutputStream().write(body);
      }
      if (call.getResponseCode() / 100 != 2) {
        throw refusal(call);
      }
      try (InputStream in = call.getInputStream()) {
        return Json.read(in.readAllBytes(), answer);
      }
    } catch (IOException e) {
      String hint =
          e instanceof ConnectException ? "; start it with 'keyjournal up', or give --url" : "";
      throw new UnavailableException(
          "the service at " + base + " does not answer: " + Causes.describe(e) + hint, e);
    }
  }

  private HttpURLConnection open(String method, Target target) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection)
            URI.create(base + target.path() + target.query()).toURL().openConnection();
    if (call instanceof HttpsURLConnection secure) {
      tls.ifPresent(secure::setSSLSocketFactory);
    }
    call.setRequestMethod(method);
    call.setInstanceFollowRedirects(false);
    call.setConnectTimeout(CONNECT_MILLIS);
    call.setReadTimeout(ANSWER_MILLIS);
    call.setRequestProperty("Accept", "application/json");
    token.ifPresent(secret -> call.setRequestProperty("Authorization", "Bearer " + secret));
    return call;
  }

  private KeyJournalException refusal(HttpURLConnection call) throws IOException {
    int status = call.getResponseCode();
    String detail = base + " answers with status " + status;
    try (InputStream in = call.getErrorStream()) {
      if (in != null && String.valueOf(call.getContentType()).contains("problem+json")) {
        detail = Json.read(in.readAllBytes(), Problem.class).detail();
      }
    }
    return switch (status) {
      case 400, 413, 414 -> new BadInputException(detail);
      case 401 -> new KeyJournalException(detail + " (set KEYJOURNAL_TOKEN, or give --token-file)");
      case 502, 503, 504 -> new UnavailableException(detail);
      default -> new KeyJournalException(detail);
    };
  }

  @Override
  public String toString() {
    return base;
  }
}
