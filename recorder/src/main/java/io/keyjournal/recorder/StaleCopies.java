package io.keyjournal.recorder;

import io.keyjournal.core.Key;
import io.keyjournal.recorder.WriterPool.Connection;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The guarded keys that this writer ended or overwrote while a server was out of its reach. That
 * server may come back with the old values, so they are deleted before it is used again. The vault
 * removes them too, for every writer, but a moment later. Thread-safe.
 */
final class StaleCopies {
  private static final int MAX_REMEMBERED = 100_000;

  /** By then a writer reconnects so seldom that the vault is first. */
  private static final Duration MAX_AGE = Duration.ofMinutes(10);

  private record StaleCopy(String server, Key key) {}

  private final Map<StaleCopy, Long> notedAt = new LinkedHashMap<>();

  /**
   * While a server is away, a locator may move keys between the healthy ones too, and will move
   * them back. So before a key changes on one of those, it is deleted from the others.
   */
  void beforeWrite(WriterPool pool, Mutation mutation, String owner) {
    Key key = mutation.key();
    if (!pool.absent().isEmpty()) {
      for (Connection other : pool.connected()) {
        if (!other.server().equals(owner)) {
          note(other.server(), key);
          delete(other, key);
        }
      }
    }
    if (mutation.isRemoval()) {
      // A session is over once the client has tried to end it, whether or not the call succeeds.
      noteOnAbsentServers(pool, key);
      note(owner, key);
    }
  }

  void afterReply(WriterPool pool, Key key, String owner, boolean changed) {
    forget(owner, key);
    if (changed) {
      noteOnAbsentServers(pool, key);
    }
  }

  void removeFrom(Connection returned) {
    dueOn(returned.server()).forEach(copy -> delete(returned, copy.key));
  }

  /** Any server that is away may hold the key, since the locator no longer says whose it is. */
  private void noteOnAbsentServers(WriterPool pool, Key key) {
    pool.absent().forEach(server -> note(server, key));
  }

  /** A copy is forgotten only on a reply, as the new connection may not last either. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void delete(Connection connection, Key key) {
    connection.delete(key).thenRun(() -> forget(connection.server(), key));
  }

  private synchronized void note(String server, Key key) {
    notedAt.putIfAbsent(new StaleCopy(server, key), System.nanoTime());
    forgetOldest();
  }

  private synchronized void forget(String server, Key key) {
    notedAt.remove(new StaleCopy(server, key));
  }

  private synchronized List<StaleCopy> dueOn(String server) {
    forgetOldest();
    return notedAt.keySet().stream().filter(copy -> copy.server.equals(server)).toList();
  }

  private void forgetOldest() {
    Iterator<Long> times = notedAt.values().iterator();
    while (times.hasNext() && isTooMuch(times.next())) {
      times.remove();
    }
  }

  private boolean isTooMuch(long oldest) {
    return notedAt.size() > MAX_REMEMBERED || System.nanoTime() - oldest > MAX_AGE.toNanos();
  }
}
