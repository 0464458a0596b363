package io.keyjournal.proxy;

import io.keyjournal.core.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The guarded keys that one client has asked for since it last had all its replies. If it then runs
 * into its own timeout, they are {@link FailedReads} although the proxy never failed them.
 */
final class AwaitedReads {
  /** A client that ends its input sooner may still be reading, and has not timed out. */
  static final Duration LEAST_TIMEOUT = Duration.ofMillis(500);

  /** A session handler asks for one. */
  private static final int MAX_KEYS = 8;

  private final List<Key> keys = new ArrayList<>();
  private long since;

  void add(Key key) {
    if (keys.isEmpty()) {
      since = System.nanoTime();
    }
    if (keys.size() < MAX_KEYS) {
      keys.add(key);
    }
  }

  void answered() {
    keys.clear();
  }

  /** Call it when the client's input ends. */
  List<Key> givenUp() {
    return System.nanoTime() - since < LEAST_TIMEOUT.toNanos() ? List.of() : List.copyOf(keys);
  }
}
