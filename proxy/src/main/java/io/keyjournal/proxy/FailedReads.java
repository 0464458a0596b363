package io.keyjournal.proxy;

import io.keyjournal.core.Key;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * The guarded keys that a client has just failed to read. Some clients take any failure for a miss,
 * start an empty session, and write that through another address, so such a key may not be set.
 * Thread-safe.
 */
final class FailedReads {
  /** How long PHP lets a page run. */
  static final Duration MAX_AGE = Duration.ofSeconds(30);

  static final int MAX_REMEMBERED = 20_000;

  private record Read(String source, Key key) {}

  private final LongSupplier nanos;
  private final Map<Read, Long> failedAt = new LinkedHashMap<>();

  /** Spares every call the lock while all is well. */
  private volatile boolean isEmpty = true;

  FailedReads(LongSupplier nanos) {
    this.nanos = nanos;
  }

  synchronized void add(String source, Key key) {
    Read read = new Read(source, key);
    failedAt.remove(read);
    failedAt.put(read, nanos.getAsLong());
    forgetOldest();
  }

  void remove(String source, Key key) {
    if (!isEmpty) {
      synchronized (this) {
        failedAt.remove(new Read(source, key));
        forgetOldest();
      }
    }
  }

  boolean includes(String source, Key key) {
    if (isEmpty) {
      return false;
    }
    synchronized (this) {
      forgetOldest();
      return failedAt.containsKey(new Read(source, key));
    }
  }

  private void forgetOldest() {
    long now = nanos.getAsLong();
    Iterator<Long> times = failedAt.values().iterator();
    while (times.hasNext()
        && (now - times.next() > MAX_AGE.toNanos() || failedAt.size() > MAX_REMEMBERED)) {
      times.remove();
    }
    isEmpty = failedAt.isEmpty();
  }
}
