package io.keyjournal.server.cluster;

import static java.util.Objects.requireNonNull;

import io.keyjournal.api.Role;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.api.client.NoAnswerException;
import io.keyjournal.config.Config;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.http.IncomingRequest;
import io.keyjournal.http.ListenSocket;
import io.keyjournal.http.ProblemException;
import io.keyjournal.http.WebServer;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Calls the pool's other nodes. */
public final class PeerClient {
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private final Pool pool;
  private final NodeDirectory nodes;
  private final ApiClient client;
  private final Optional<String> ownCredentials;

  public PeerClient(Config config, ListenSocket listener, NodeDirectory nodes) {
    this.nodes = nodes;
    pool = config.pool();
    // The token is not the client's own, or a forwarded request without one would borrow it.
    ownCredentials =
        config.tokens().admin().stream().findFirst().map(t -> "Bearer " + t.secret().reveal());
    client =
        new ApiClient(
            listener.url().toString(),
            new ApiClient.Options(
                Optional.empty(),
                listener.tls(),
                Duration.ofSeconds(3),
                Duration.ofMinutes(10),
                true));
  }

  /** Makes every route of a role that this node lacks go to a node that has it. */
  public void forward(Role role, WebServer web) {
    for (Route route : Route.values()) {
      if (route.role().equals(Optional.of(role))) {
        web.reply(route, call -> forward(call, role));
      }
    }
  }

  private ApiResponse forward(IncomingRequest call, Role role) {
    if (call.header(Route.POOL_HEADER) != null) {
      throw new UnavailableException("this is no longer a node of the role " + role);
    }
    return sendToAny(
        call.query().addTo(new ApiRequest(call.route())).withBody(call.body()),
        Optional.ofNullable(call.header("Authorization")));
  }

  /** Asks any node that has the route's role, in this one's name. */
  public ApiResponse askAny(ApiRequest request) {
    return successful("a node", sendToAny(request, ownCredentials));
  }

  /** Asks one node, in this one's name. */
  public ApiResponse ask(URI node, ApiRequest request) {
    return successful("the node " + node, send(node, request, ownCredentials));
  }

  /**
   * The routes that belong to a role only read, or may be repeated, so trying a second node is
   * safe.
   */
  private ApiResponse sendToAny(ApiRequest request, Optional<String> credentials) {
    Role role = request.route().role().orElseThrow();
    ApiResponse answer = null;
    for (URI node : nodes.require(role)) {
      try {
        answer = send(node, request, credentials);
      } catch (UnavailableException e) {
        answer = ProblemException.of(e).response();
      }
      if (answer.status() != 503) {
        break;
      }
      nodes.doubt(role, node);
    }
    return requireNonNull(answer);
  }

  private static ApiResponse successful(String sender, ApiResponse answer) {
    if (!answer.isSuccess()) {
      throw new UnavailableException(
          sender + " answers: " + answer.problem().orElse("status " + answer.status()));
    }
    return answer;
  }

  /** A scan can take minutes, so a frozen node is told from a busy one by its probe. */
  private ApiResponse send(URI node, ApiRequest request, Optional<String> credentials) {
    ApiClient peer = client.at(node);
    ApiRequest marked = request.withHeader(Route.POOL_HEADER, pool.name());
    Future<ApiResponse> answer =
        peer.sendAsync(credentials.map(c -> marked.withHeader("Authorization", c)).orElse(marked));
    AtomicLong heardAt = new AtomicLong(System.nanoTime());
    try {
      return Threads.result(
          answer,
          () -> {
            if (System.nanoTime() - heardAt.get() > PATIENCE.toNanos()) {
              Threads.result(peer.within(PATIENCE).sendAsync(new ApiRequest(Route.HEALTH)));
              heardAt.set(System.nanoTime());
            }
          });
    } catch (NoAnswerException e) {
      throw new UnavailableException("the node " + node + " does not answer: " + e.reason(), e);
    } finally {
      answer.cancel(true);
    }
  }
}
