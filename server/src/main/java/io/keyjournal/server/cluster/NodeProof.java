package io.keyjournal.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.config.Config;
import io.keyjournal.config.Secret;
import io.keyjournal.config.Tokens;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.http.ProblemException;
import io.keyjournal.http.WebServer;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Tells a node from whoever else joins a Kafka group: a node has one of our admin tokens already.
 * Each side signs the URL that the node goes by, so a challenge that is relayed to a real node
 * fails. The asker signs first, so that strangers get nothing to try guesses against. Thread-safe.
 */
public final class NodeProof {
  private static final Duration TRUSTED_FOR = Duration.ofSeconds(10);
  private static final Duration PATIENCE = Duration.ofSeconds(4);
  private static final int MAX_SIGNATURES = 200;
  private static final String ASKER = "asker";
  private static final String NODE = "node";

  /** Has a signature for each of the asker's admin tokens, so that any shared one will do. */
  record Challenge(@Nullable String nonce, @Nullable List<@Nullable String> signatures) {}

  record Answer(@Nullable String signature) {}

  private record Proven(Secret token, Instant until) {}

  private final Config config;
  private final List<Secret> tokens;
  private final Map<URI, Proven> proven = new ConcurrentHashMap<>();

  public NodeProof(Config config) {
    this.config = config;
    tokens = config.tokens().admin().stream().map(Tokens.Token::secret).toList();
  }

  public void addTo(WebServer web, URI self) {
    web.json(Route.PROOF, call -> answer(call.body(Challenge.class), self));
  }

  private Answer answer(Challenge challenge, URI self) {
    String nonce = String.valueOf(challenge.nonce());
    List<@Nullable String> signatures =
        Objects.requireNonNullElse(challenge.signatures(), List.of());
    for (Secret token : tokens) {
      String expected = sign(token, ASKER, self, nonce);
      if (signatures.stream().anyMatch(given -> same(expected, given))) {
        return new Answer(sign(token, NODE, self, nonce));
      }
    }
    throw new ProblemException(403, "the asker has another pool, address or admin token in mind");
  }

  /** The admin token that a node has; empty if the pool has none. Throws if it is no node. */
  Optional<Secret> require(URI node, ApiClient client) {
    if (tokens.isEmpty()) {
      return Optional.empty();
    }
    Instant now = Instant.now();
    Proven known = proven.get(node);
    if (known == null || !now.isBefore(known.until)) {
      known = new Proven(challenge(node, client), now.plus(TRUSTED_FOR));
      proven.values().removeIf(old -> old.until.isBefore(now));
      proven.put(node, known);
    }
    return Optional.of(known.token);
  }

  /** For a node that stopped answering, or refused its token: the address may change hands. */
  void forget(URI node) {
    proven.remove(node);
  }

  private Secret challenge(URI node, ApiClient client) {
    String nonce = UUID.randomUUID().toString();
    List<@Nullable String> signatures =
        tokens.stream()
            .limit(MAX_SIGNATURES)
            .<@Nullable String>map(token -> sign(token, ASKER, node, nonce))
            .toList();
    ApiRequest request = new ApiRequest(Route.PROOF).withJson(new Challenge(nonce, signatures));
    ApiResponse reply = Threads.result(client.within(PATIENCE).sendAsync(request));
    String signature = signatureOf(reply);
    for (Secret token : tokens) {
      if (same(sign(token, NODE, node, nonce), signature)) {
        return token;
      }
    }
    if (reply.status() != 404) {
      throw new UnavailableException(
          node + " is in the pool's Kafka groups, but does not prove to have an admin token");
    }
    byte[] address = node.getAuthority().getBytes(UTF_8);
    if (config.http().peers().stream().noneMatch(named -> named.matches(address))) {
      throw new UnavailableException(
          node + " cannot prove to be a node; if it runs 0.1.0, name it in http.peers");
    }
    return tokens.get(0);
  }

  private static @Nullable String signatureOf(ApiResponse reply) {
    try {
      return reply.isSuccess() ? reply.read(Answer.class).signature() : null;
    } catch (KeyJournalException notOurs) {
      return null;
    }
  }

  private String sign(Secret token, String side, URI node, String nonce) {
    String url = node.toString().toLowerCase(Locale.ROOT);
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(token.reveal().getBytes(UTF_8), mac.getAlgorithm()));
      String text = String.join("\n", side, config.pool().name(), url, nonce);
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has HmacSHA256", e);
    }
  }

  private static boolean same(String expected, @Nullable String given) {
    return given != null && MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
  }
}
