package io.keyjournal.server.http;

import static java.util.Objects.requireNonNull;

import io.keyjournal.api.Json;
import io.keyjournal.api.Problem;
import io.keyjournal.config.Config;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.server.cluster.Peers;
import io.keyjournal.server.cluster.Role;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Calls the pool's other nodes. */
public final class NodeClient {
  /** Marks a call from another node, and names its pool, since an address can change hands. */
  static final String POOL_HEADER = "Keyjournal-Pool";

  private static final Duration LONGEST_ANSWER = Duration.ofMinutes(10);
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private final Pool pool;
  private final Optional<SSLContext> tls;
  private final Optional<String> ownCredentials;
  private @Nullable HttpClient client;

  public NodeClient(Config config, Listener listener) {
    pool = config.pool();
    tls = listener.tls();
    ownCredentials =
        config.tokens().admin().stream().findFirst().map(t -> "Bearer " + t.secret().reveal());
  }

  /** Makes every route of a role that this node lacks go to a node that has it. */
  public void forward(Role role, Peers peers, Router router) {
    for (Route route : Route.values()) {
      if (route.role().equals(Optional.of(role))) {
        router.reply(route, call -> forward(call, role, peers));
      }
    }
  }

  private Reply forward(Call call, Role role, Peers peers) {
    if (call.header(POOL_HEADER) != null) {
      throw new UnavailableException("this is no longer a node of the role " + role);
    }
    Optional<String> credentials = Optional.ofNullable(call.header("Authorization"));
    return sendToAny(peers, call.route(), call.query().encoded(), call.body(), credentials);
  }

  /** Asks any node that has the route's role, in this one's name. */
  public byte[] askAny(Peers peers, Route route, byte[] body) {
    return bodyOf("a node", sendToAny(peers, route, "", body, ownCredentials));
  }

  /** Asks one node, in this one's name. */
  public byte[] ask(URI node, Route route, byte[] body) {
    return bodyOf("the node " + node, send(node, route, "", body, ownCredentials));
  }

  /** The routes that belong to a role only read, so trying a second node is safe. */
  private Reply sendToAny(
      Peers peers, Route route, String query, byte[] body, Optional<String> credentials) {
    Role role = route.role().orElseThrow();
    Reply reply = null;
    for (URI node : peers.require(role)) {
      try {
        reply = send(node, route, query, body, credentials);
      } catch (UnavailableException e) {
        reply = Problems.of(e);
      }
      if (reply.status() != 503) {
        break;
      }
      peers.doubt(role, node);
    }
    return requireNonNull(reply);
  }

  private static byte[] bodyOf(String sender, Reply reply) {
    if (reply.status() != 200) {
      String detail =
          reply.contentType().startsWith(Problems.CONTENT_TYPE)
              ? Json.read(reply.body(), Problem.class).detail()
              : "status " + reply.status();
      throw new UnavailableException(sender + " answers: " + detail);
    }
    return reply.body();
  }

  private Reply send(
      URI node, Route route, String query, byte[] body, Optional<String> credentials) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(node.resolve(route.path + query))
            .method(route.method, HttpRequest.BodyPublishers.ofByteArray(body))
            .header(POOL_HEADER, pool.name())
            .timeout(LONGEST_ANSWER);
    credentials.ifPresent(header -> request.header("Authorization", header));
    try {
      HttpResponse<byte[]> response = exchange(node, request.build());
      return new Reply(
          response.statusCode(),
          response.headers().firstValue("Content-Type").orElse(Reply.JSON),
          response.body(),
          Problems.headers(response.statusCode()));
    } catch (IOException | ExecutionException e) {
      boolean refused = e.getCause() instanceof ConnectException;
      throw new UnavailableException(
          "the node "
              + node
              + " does not answer: "
              + (refused ? "no connection" : Causes.describe(e)),
          e);
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /** A scan can take minutes, so a frozen node is told from a busy one by its probe. */
  private HttpResponse<byte[]> exchange(URI node, HttpRequest request)
      throws IOException, ExecutionException, InterruptedException {
    Future<HttpResponse<byte[]>> answer =
        client().sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    try {
      while (true) {
        try {
          return answer.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException slow) {
          client()
              .send(
                  HttpRequest.newBuilder(node.resolve(Route.HEALTH.path)).timeout(PATIENCE).build(),
                  HttpResponse.BodyHandlers.discarding());
        }
      }
    } finally {
      answer.cancel(true);
    }
  }

  /** Made at first use: a lone node never needs it, and it is slow to make. */
  private synchronized HttpClient client() {
    if (client == null) {
      HttpClient.Builder builder =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .proxy(HttpClient.Builder.NO_PROXY)
              .connectTimeout(Duration.ofSeconds(3));
      tls.ifPresent(builder::sslContext);
      client = builder.build();
    }
    return client;
  }
}
