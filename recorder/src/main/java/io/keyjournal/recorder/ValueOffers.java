package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyjournal.api.GuardedValue;
import io.keyjournal.api.Keyed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Gives the sink the values of guarded writes. One request is under way at a time, and the writes
 * that come meanwhile share the next. Thread-safe.
 */
final class ValueOffers {
  /** In Base64, this fits into a request's 8 MiB. */
  private static final int MAX_REQUEST_BYTES = 5 << 20;

  /** More than the key, the intent and the JSON around them. */
  private static final int BYTES_BESIDE_VALUE = 2048;

  private record Waiting(Mutation write, CacheItem item, CompletableFuture<Boolean> taken) {
    long bytes() {
      return (long) item.value().length + BYTES_BESIDE_VALUE;
    }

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

  /** Holds only values whose writes wait for it, so it takes no memory of its own. */
  private final Queue<Waiting> queue = new ArrayDeque<>();

  private boolean sending;

  ValueOffers(VaultClient vault, Duration timeout) {
    this.vault = vault;
    this.timeout = timeout;
  }

  /** Whether the sink has stored the value in time. It never fails, since the write goes on. */
  CompletableFuture<Boolean> offer(Mutation announced, CacheItem item) {
    Waiting waiting = new Waiting(announced, item, new CompletableFuture<>());
    if (waiting.bytes() > MAX_REQUEST_BYTES) {
      return completedFuture(false);
    }
    if (enqueue(waiting)) {
      sendWaiting();
    }
    return waiting.taken.completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Tells whether the caller is the one to send. */
  private synchronized boolean enqueue(Waiting waiting) {
    queue.add(waiting);
    boolean wasIdle = !sending;
    sending = true;
    return wasIdle;
  }

  private synchronized List<Waiting> nextBatch() {
    queue.removeIf(waiting -> waiting.taken.isDone());
    List<Waiting> batch = new ArrayList<>();
    long bytes = 0;
    while (!queue.isEmpty() && (bytes += queue.element().bytes()) <= MAX_REQUEST_BYTES) {
      batch.add(queue.remove());
    }
    sending = !batch.isEmpty();
    return batch;
  }

  /** Loops over requests that end at once, since a callback for each could overflow the stack. */
  @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
  private void sendWaiting() {
    for (List<Waiting> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
      CompletableFuture<Void> request = send(batch);
      if (!request.isDone()) {
        request.thenRun(this::sendWaiting);
        return;
      }
    }
  }

  private CompletableFuture<Void> send(List<Waiting> batch) {
    return completedFuture(batch)
        .thenCompose(all -> vault.offer(all.stream().map(Waiting::toOffer).toList()))
        .exceptionally(failure -> false)
        .thenAccept(stored -> batch.forEach(waiting -> waiting.taken.complete(stored)));
  }
}
