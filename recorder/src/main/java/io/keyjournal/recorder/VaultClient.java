package io.keyjournal.recorder;

import io.keyjournal.api.GuardStatus;
import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sink's HTTP routes for the guard. Thread-safe. */
final class VaultClient {
  private static final Logger LOG = LoggerFactory.getLogger(VaultClient.class);
  private static final ApiRequest STATUS = new ApiRequest(Route.GUARD);

  /** Of a {@link GuardedValue}. A missing TTL must not be read as 0, which is never. */
  record Copy(@Nullable String valueBase64, @Nullable Long flags, @Nullable Integer ttl) {}

  private final GuardOptions options;
  private final Pool pool;
  private final ApiClient sink;
  private final AtomicBoolean probing = new AtomicBoolean();
  private final AtomicBoolean failing = new AtomicBoolean();
  private volatile boolean checked;
  private volatile boolean silent;

  /** A sink that is down must not keep a writer from starting; it is checked at first use. */
  VaultClient(GuardOptions options, Pool pool) {
    this.options = options;
    this.pool = pool;
    Optional<String> token = Optional.of(options.token()).filter(text -> !text.isEmpty());
    Duration timeout = options.timeout();
    sink =
        new ApiClient(
            options.sink().toString(),
            new ApiClient.Options(token, Optional.empty(), timeout, timeout, false));
    try {
      Threads.result(check());
    } catch (UnavailableException e) {
      report(e);
    }
  }

  private CompletableFuture<Void> check() {
    return send(STATUS)
        .thenAccept(
            response -> {
              switch (response.status()) {
                case 200 -> checkKeys(read(response, GuardStatus.class));
                case 401, 403 ->
                    throw refusal(
                        options.token().isEmpty() ? "needs a token" : "refuses the token");
                case 404 -> throw refusal("guards no keys: start it with --guard");
                default -> throw new UnavailableException("it answers " + response.status());
              }
              checked = true;
            });
  }

  private void checkKeys(GuardStatus status) {
    if (!pool.name().equals(status.pool())) {
      throw refusal("serves the pool '%s', not '%s'".formatted(status.pool(), pool));
    }
    List<Glob> guarded = status.match();
    List<Glob> excluded = status.exclude();
    for (Glob ours : options.patterns()) {
      if (guarded.stream().noneMatch(theirs -> theirs.covers(ours))) {
        throw refusal("guards %s, which does not cover %s".formatted(guarded, ours));
      }
      if (excluded.stream().anyMatch(theirs -> theirs.covers(ours))) {
        throw refusal("excludes %s, which leaves nothing of %s".formatted(excluded, ours));
      }
    }
  }

  /**
   * Whether the sink has stopped answering, so that asking would only cost a timeout. One request
   * at a time watches for its return. A refused connection is quick anyway, and does not count.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  boolean isSilent() {
    if (silent && probing.compareAndSet(false, true)) {
      sink.sendAsync(STATUS)
          .whenComplete(
              (response, failure) -> {
                silent = Causes.timedOut(failure);
                probing.set(false);
              });
    }
    return silent;
  }

  /** The vault's copy of a key. It fails if the sink cannot say. */
  CompletableFuture<Optional<CacheItem>> find(Key key) {
    ApiRequest request = new ApiRequest(Route.GUARDED).with("key", key);
    return (checked ? send(request) : check().thenCompose(passed -> send(request)))
        .thenApply(VaultClient::copyIn)
        .whenComplete((copy, failure) -> report(failure));
  }

  private static Optional<CacheItem> copyIn(ApiResponse response) {
    if (response.status() == 404) {
      return Optional.empty();
    }
    if (response.status() != 200) {
      throw new UnavailableException("it answers " + response.status());
    }
    Copy found = read(response, Copy.class);
    if (found.valueBase64 == null || found.flags == null || found.ttl == null) {
      throw new UnavailableException("its answer is no guarded value");
    }
    byte[] value = Base64.getDecoder().decode(found.valueBase64);
    return Optional.of(new CacheItem(value, found.flags.intValue(), found.ttl, CacheItem.NO_CAS))
        .filter(copy -> copy.ttl() >= 0);
  }

  private static <T> T read(ApiResponse response, Class<T> type) {
    try {
      return response.read(type);
    } catch (KeyJournalException e) {
      // Its cause would quote the body, which may be a value.
      throw new UnavailableException(Causes.describe(e));
    }
  }

  private CompletableFuture<ApiResponse> send(ApiRequest request) {
    return sink.sendAsync(request)
        .whenComplete(
            (response, failure) -> {
              if (Causes.timedOut(failure)) {
                silent = true;
                isSilent();
              }
            });
  }

  private BadInputException refusal(String reason) {
    return new BadInputException("the sink at " + sink + " " + reason);
  }

  /** Logs the start of an outage, and its end. */
  private void report(@Nullable Throwable failure) {
    if (failure != null && failing.compareAndSet(false, true)) {
      LOG.warn("guarded misses cannot be repaired from {}: {}", sink, Causes.describe(failure));
    } else if (failure == null && failing.compareAndSet(true, false)) {
      LOG.info("the sink at {} answers again", sink);
    }
  }
}
