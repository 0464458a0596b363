package io.keyjournal.recorder;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.journal.outbox.WriterClock;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the values that were written although the sink did not take them, and offers them until it
 * does. So they outlive a server that dies while the sink is away. Thread-safe.
 */
final class LateOffers {
  private static final Logger LOG = LoggerFactory.getLogger(LateOffers.class);

  /** Beyond this, the oldest values are left to the vault's own reading of their server. */
  private static final long MAX_BYTES = 32 << 20;

  private static final int BYTES_BESIDE_VALUE = 512;

  /** Small enough that a login, which shares the request, hardly waits longer. */
  private static final long BYTES_AT_ONCE = 256 << 10;

  private static final Executor AFTER_A_PAUSE =
      CompletableFuture.delayedExecutor(250, TimeUnit.MILLISECONDS, Runnable::run);

  private record Written(Mutation write, CacheItem item, long time) {
    long bytes() {
      return (long) item.value().length + BYTES_BESIDE_VALUE;
    }
  }

  private final ValueOffers offers;
  private final WriterClock clock;
  private final Map<Key, Written> kept = new LinkedHashMap<>();
  private long bytes;
  private boolean offering;
  private boolean overflowed;
  private boolean closed;

  LateOffers(ValueOffers offers, WriterClock clock) {
    this.offers = offers;
    this.clock = clock;
  }

  /** Takes the place of the key's earlier value. */
  synchronized void keep(Mutation announced, CacheItem item) {
    if (closed || !ValueOffers.fits(item)) {
      return;
    }
    forget(announced.key());
    // The array may be the app's own, which it is free to reuse now.
    CacheItem copy = new CacheItem(item.value().clone(), item.flags(), item.ttl(), item.cas());
    Written written = new Written(announced, copy, clock.correctedMillis());
    kept.put(announced.key(), written);
    bytes += written.bytes();
    if (bytes > MAX_BYTES && !overflowed) {
      overflowed = true;
      LOG.warn(
          "over {} MiB of guarded values wait for the sink: the oldest are now only in memcached",
          MAX_BYTES >> 20);
    }
    while (bytes > MAX_BYTES) {
      forget(kept.keySet().iterator().next());
    }
    if (!offering) {
      offering = true;
      tryAgainLater();
    }
  }

  /** For a key that has a later value, or none. */
  synchronized void forget(Key key) {
    Written written = kept.remove(key);
    bytes -= written == null ? 0 : written.bytes();
  }

  /** One value shows whether the sink is back. */
  private void tryAgainLater() {
    AFTER_A_PAUSE.execute(() -> offerOldest(1));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // An offer never fails.
  private void offerOldest(long wantedBytes) {
    List<CompletableFuture<Boolean>> answers =
        oldest(wantedBytes).stream().map(this::offer).toList();
    if (!answers.isEmpty()) {
      CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
          .thenRun(
              () -> {
                if (answers.stream().allMatch(CompletableFuture::join)) {
                  offerOldest(BYTES_AT_ONCE);
                } else {
                  tryAgainLater();
                }
              });
    }
  }

  private synchronized List<Written> oldest(long wantedBytes) {
    List<Written> some = new ArrayList<>();
    Iterator<Written> all = kept.values().iterator();
    for (long size = 0; size < wantedBytes && all.hasNext(); ) {
      Written next = all.next();
      some.add(next);
      size += next.bytes();
    }
    offering = !some.isEmpty();
    overflowed &= offering;
    return some;
  }

  private CompletableFuture<Boolean> offer(Written written) {
    long now = clock.correctedMillis();
    int ttl = Deadline.ofTtl(written.write.ttl(), written.time).toTtl(now / 1000, now);
    return offers
        .offer(written.write.withTtl(ttl), written.item)
        .thenApply(taken -> taken && settle(written));
  }

  @SuppressWarnings("ReferenceEquality") // The key may have been written again meanwhile.
  private synchronized boolean settle(Written taken) {
    if (kept.get(taken.write.key()) == taken) {
      forget(taken.write.key());
    }
    return true;
  }

  synchronized void close() {
    closed = true;
    kept.clear();
  }
}
