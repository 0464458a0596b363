package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyjournal.core.Key;
import io.keyjournal.recorder.WriterPool.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Keeps old values of guarded keys off the servers that a failover has moved them from. Writers
 * lose and regain a server at different times, so one may read where another no longer writes.
 *
 * <p>Before a key changes it is deleted from the other servers: by this writer where it can, and by
 * the sink where it cannot. What a server missed is deleted before it is used again. A deletion too
 * many does no harm, since the vault repairs it. Thread-safe.
 */
final class StaleCopies {
  private static final int MAX_REMEMBERED = 100_000;

  /** By then a writer reconnects so seldom that the vault is first. */
  private static final Duration MAX_AGE = Duration.ofMinutes(10);

  /** Xmemcached pauses for up to a minute between attempts to reconnect. */
  private static final Duration OTHERS_RECONNECT = Duration.ofSeconds(90);

  /** A server that hangs must not hold up the keys of the others for long. */
  private static final long OTHER_SERVER_MILLIS = 500;

  /** Less than that, so that the delete is queued before the write goes on. */
  private static final long LOOK_MILLIS = 250;

  private record StaleCopy(String server, Key key) {}

  private final Map<StaleCopy, Long> notedAt = new LinkedHashMap<>();

  private final VaultClient vault;
  private volatile long othersAgreeAt = System.nanoTime();
  private volatile CompletableFuture<?> removed = completedFuture(true);

  StaleCopies(VaultClient vault) {
    this.vault = vault;
  }

  /** Deletes the key elsewhere, and tells whether the servers that are away were seen to. */
  CompletableFuture<Boolean> beforeWrite(WriterPool pool, Mutation mutation, String owner) {
    Key key = mutation.key();
    List<String> absent = pool.absent();
    if (mutation.isRemoval()) {
      // A session is over once the client has tried to end it, whether or not the call succeeds.
      noteOnAbsentServers(pool, key);
      note(owner, key);
    } else if (absent.isEmpty() && System.nanoTime() - othersAgreeAt >= 0) {
      return completedFuture(true);
    }
    CompletableFuture<Void> deletes = deleteOnAllBut(owner, pool, key);
    boolean failsOver = !absent.isEmpty() && !owner.isEmpty() && !absent.contains(owner);
    CompletableFuture<Boolean> bySink =
        failsOver ? vault.removeFrom(absent, Optional.of(key)) : completedFuture(true);
    return deletes.thenCompose(deleted -> bySink);
  }

  /**
   * Sees to the key's own server if the write was made although that is away, as on a standby.
   * Tells whether no copy is left there.
   */
  CompletableFuture<Boolean> afterWrite(WriterPool pool, Key key, String owner) {
    List<String> absent = pool.absent();
    return absent.contains(owner)
        ? vault.removeFrom(absent, Optional.of(key))
        : completedFuture(true);
  }

  /** Deletes the key on its own server too. One that is away gets the delete when it is back. */
  CompletableFuture<Void> deleteEverywhere(WriterPool pool, Key key) {
    noteOnAbsentServers(pool, key);
    return deleteOnAllBut("", pool, key);
  }

  private CompletableFuture<Void> deleteOnAllBut(String spared, WriterPool pool, Key key) {
    List<CompletableFuture<?>> deletes = new ArrayList<>();
    for (Connection other : pool.connected()) {
      if (!other.server().equals(spared)) {
        note(other.server(), key);
        deletes.add(
            deleteIfHeld(other, key)
                .completeOnTimeout(false, OTHER_SERVER_MILLIS, TimeUnit.MILLISECONDS));
      }
    }
    return CompletableFuture.allOf(deletes.toArray(CompletableFuture<?>[]::new));
  }

  void afterReply(WriterPool pool, Key key, String owner, boolean changed) {
    forget(owner, key);
    if (changed) {
      noteOnAbsentServers(pool, key);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Later requests queue behind the deletes.
  void removeFrom(Connection reached) {
    String server = reached.server();
    // Also the first time: the server may have come back just before this writer started.
    othersAgreeAt = System.nanoTime() + OTHERS_RECONNECT.toNanos();
    dueOn(server).forEach(copy -> delete(reached, copy.key));
    awaitToo(vault.removeFrom(List.of(server), Optional.empty()));
  }

  private synchronized void awaitToo(CompletableFuture<Boolean> removal) {
    removed = CompletableFuture.allOf(removed, removal);
  }

  CompletableFuture<?> removed() {
    return removed;
  }

  /** Any server that is away may hold the key, since the locator no longer says whose it is. */
  private void noteOnAbsentServers(WriterPool pool, Key key) {
    pool.absent().forEach(server -> note(server, key));
  }

  /**
   * A delete that the journal lacks, even one that misses, keeps the index from telling that
   * server's evictions from a stranger's deletes.
   */
  private CompletableFuture<Boolean> deleteIfHeld(Connection connection, Key key) {
    return connection
        .gets(key)
        .handle((item, failure) -> failure != null || item.isPresent())
        .completeOnTimeout(true, LOOK_MILLIS, TimeUnit.MILLISECONDS)
        .thenCompose(
            mayBeHeld -> {
              if (mayBeHeld) {
                return delete(connection, key);
              }
              forget(connection.server(), key);
              return completedFuture(true);
            });
  }

  /** A copy is forgotten only on a reply, as the new connection may not last either. */
  private CompletableFuture<Boolean> delete(Connection connection, Key key) {
    return connection
        .delete(key)
        .thenRun(() -> forget(connection.server(), key))
        .handle((deleted, failure) -> failure == null);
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
