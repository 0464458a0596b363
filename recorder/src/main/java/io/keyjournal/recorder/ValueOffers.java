package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Keyed;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Gives the sink the values of guarded writes, one request at a time. Thread-safe. */
final class ValueOffers {
  /** In Base64, this fits into a request's 8 MiB. */
  private static final int MAX_REQUEST_BYTES = 5 << 20;

  /** More than the key, the intent and the JSON around them. */
  private static final int BYTES_BESIDE_VALUE = 2048;

  private record Value(Mutation write, CacheItem item) {
    GuardedValue.Offer toOffer() {
      return new GuardedValue.Offer(
          write.intent(),
          Keyed.text(write.key()),
          Keyed.base64(write.key()),
          Base64.getEncoder().encodeToString(item.value()),
          Integer.toUnsignedLong(item.flags()),
          write.ttl(),
          write.kind() != Mutation.Kind.SET);
    }
  }

  private final VaultClient vault;
  private final Duration timeout;
  private final SharedRequests<Value, Boolean> requests;

  ValueOffers(VaultClient vault, Duration timeout) {
    this.vault = vault;
    this.timeout = timeout;
    requests = new SharedRequests<>(MAX_REQUEST_BYTES, this::send);
  }

  static boolean fits(CacheItem item) {
    return item.value().length <= MAX_REQUEST_BYTES - BYTES_BESIDE_VALUE;
  }

  /** Whether the sink has stored the value in time. It never fails, since the write goes on. */
  CompletableFuture<Boolean> offer(Mutation announced, CacheItem item) {
    if (!fits(item)) {
      return completedFuture(false);
    }
    return requests
        .ask(new Value(announced, item), item.value().length + BYTES_BESIDE_VALUE)
        .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionally(failure -> false);
  }

  private CompletableFuture<List<Boolean>> send(List<Value> values) {
    return vault
        .offer(values.stream().map(Value::toOffer).toList())
        .thenApply(stored -> Collections.nCopies(values.size(), stored));
  }
}
