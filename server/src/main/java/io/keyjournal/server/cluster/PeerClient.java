package io.keyjournal.server.cluster;

import static java.util.Objects.requireNonNull;

import io.keyjournal.api.Role;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.api.client.NoAnswerException;
import io.keyjournal.config.Config;
import io.keyjournal.config.Secret;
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
import org.jspecify.annotations.Nullable;

/** Calls the pool's other nodes. */
public final class PeerClient {
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  /** Gives the header for a node that has proved to have an admin token. */
  private interface Credentials {
    @Nullable String given(Secret shared);
  }

  private final Pool pool;
  private final NodeDirectory nodes;
  private final ApiClient client;
  private final NodeProof proof;
  private final String scheme;

  public PeerClient(Config config, ListenSocket listener, NodeDirectory nodes, NodeProof proof) {
    this.proof = proof;
    scheme = listener.url().getScheme();
    this.nodes = nodes;
    pool = config.pool();
    // The token is not the client's own, or a forwarded request without one would borrow it.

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
        shared -> call.header("Authorization"));
  }

  /** Asks any node that has the route's role, in this one's name. */
  public ApiResponse askAny(ApiRequest request) {
    return successful("a node", sendToAny(request, PeerClient::bearer));
  }

  /** Asks one node, in this one's name. */
  public ApiResponse ask(URI node, ApiRequest request) {
    return successful("the node " + node, send(node, request, PeerClient::bearer));
  }

  /**
   * The routes that belong to a role only read, or may be repeated, so trying a second node is
   * safe.
   */
  private ApiResponse sendToAny(ApiRequest request, Credentials credentials) {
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

  private static String bearer(Secret token) {
    return "Bearer " + token.reveal();
  }

  private static ApiResponse successful(String sender, ApiResponse answer) {
    if (!answer.isSuccess()) {
      throw new UnavailableException(
          sender + " answers: " + answer.problem().orElse("status " + answer.status()));
    }
    return answer;
  }

  /** Whoever joins a group chooses its address, so that must be a bare one, and prove itself. */
  private ApiResponse send(URI node, ApiRequest request, Credentials credentials) {
    if (node.getHost() == null
        || !node.toString().equals(scheme + "://" + node.getHost() + ":" + node.getPort())
        || node.getPort() > 65_535) {
      throw new UnavailableException(
          "a member of the pool's Kafka groups has no " + scheme + " address of a node");
    }
    ApiClient peer = client.at(node);
    ApiRequest marked = request.withHeader(Route.POOL_HEADER, pool.name());
    try {
      ApiResponse answer =
          await(
              peer,
              proof
                  .require(node, peer)
                  .map(credentials::given)
                  .map(header -> marked.withHeader("Authorization", header))
                  .orElse(marked));
      if (answer.status() == 401) {
        proof.forget(node);
      }
      return answer;
    } catch (NoAnswerException e) {
      proof.forget(node);
      throw new UnavailableException("the node " + node + " does not answer: " + e.reason(), e);
    }
  }

  /** A scan can take minutes, so a frozen node is told from a busy one by its probe. */
  private static ApiResponse await(ApiClient peer, ApiRequest request) {
    Future<ApiResponse> answer = peer.sendAsync(request);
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
    } finally {
      answer.cancel(true);
    }
  }
}
