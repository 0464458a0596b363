package io.keyjournal.recorder;

import io.keyjournal.core.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A writer's servers, as the guard reaches them during one call. Any thread may call it, and no
 * method may block.
 */
public interface WriterPool {

  /** To the server that the key belongs to now. If there is none, its requests fail. */
  Connection connectionFor(Key key);

  /** A connection to each server that is in reach. */
  List<? extends Connection> connected();

  /** The servers that the writer has lost, or has yet to reach. */
  List<String> absent();

  /** How long the call may wait for a server. Nor does it begin another attempt after this long. */
  Duration timeout();

  /**
   * One connection, never another in its place, since a CAS means nothing on another server or
   * after a restart. Requests go out in the order of the calls, and none is journaled. A future
   * fails once the connection is lost or the timeout has passed, and the guard passes that on.
   */
  interface Connection {
    /** As events spell it; empty if the key has no server. */
    String server();

    /** The item with its CAS, even if it is a lease. */
    CompletableFuture<Optional<CacheItem>> gets(Key key);

    /** Whether it stored; an error from the server is a no. */
    CompletableFuture<Boolean> add(Key key, CacheItem item);

    /** Whether it stored; an error from the server is a no. */
    CompletableFuture<Boolean> cas(Key key, CacheItem item, long cas);

    /** Completes on a hit or a miss. No timeout may keep it from being sent. */
    CompletableFuture<Void> delete(Key key);

    /** Whether the writer's protocol can carry the item. */
    default boolean canStore(CacheItem item) {
      return true;
    }
  }
}
