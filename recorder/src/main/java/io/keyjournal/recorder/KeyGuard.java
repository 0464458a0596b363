package io.keyjournal.recorder;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.Pool;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.journal.outbox.WriterClock;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps guarded keys through evictions and restarts, and ended sessions ended. Reads go to
 * memcached as usual, and come here only if they find nothing or a {@link Lease}. Thread-safe.
 *
 * <p>A future fails with an {@link UnavailableException} if Kafka or the vault is needed and does
 * not answer, as far as the {@link GuardOptions} say so; nothing has changed then.
 */
public final class KeyGuard {

  /** Totals since the start. */
  public record Counts(long repaired, long absent, long inDoubt, long refused, long unannounced) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0);
  }

  /** The writer's way to send one client's command, whose value and reply it keeps to itself. */
  @FunctionalInterface
  public interface Sender {
    /**
     * Sends the command, as a {@code cas} if the attempt is of that kind, and {@linkplain
     * Recorder#record records} the attempt before completing. Any thread may call it, and it must
     * not block. A failure counts as {@link WriteOutcome#UNANSWERED}.
     */
    CompletableFuture<WriteOutcome> send(Mutation attempt);
  }

  final IntentAnnouncer intents;
  final MissRepairer misses;
  final StaleCopies staleCopies = new StaleCopies();
  private final KeyFilter keys;
  private final WriterClock clock;

  KeyGuard(GuardOptions options, Pool pool, Outbox outbox) {
    keys = options.keys();
    clock = outbox.clock();
    intents = new IntentAnnouncer(options, outbox);
    misses = new MissRepairer(options, new VaultClient(options, pool), outbox);
  }

  /** The part of {@link #covers} that allocates nothing, for a read that may well hit. */
  public boolean mayCover(byte[] key) {
    return keys.matches(key);
  }

  /** A namespace's version is never guarded: an old one would revive invalidated items. */
  public boolean covers(byte[] key) {
    return mayCover(key) && !NamespaceVersion.isKey(key);
  }

  /** The value of a covered key that was just missed, which is put back if it can be. */
  public CompletableFuture<Optional<CacheItem>> repair(WriterPool pool, Key key) {
    return misses.repair(pool, key);
  }

  /** Repairs the misses of a multi-get side by side. One not begun in time is in doubt. */
  public CompletableFuture<Map<Key, CacheItem>> repairAll(WriterPool pool, Set<Key> missed) {
    return misses.repairAll(pool, missed);
  }

  /**
   * Carries out a mutation of a covered key. Once the future is cancelled, nothing more is sent.
   *
   * @return the outcome of the last attempt, whose reply is the client's; but {@code NOT_FOUND} and
   *     {@code EXISTS} may be the guard's own answers, which the writer must put into words
   */
  public CompletableFuture<WriteOutcome> write(WriterPool pool, Mutation mutation, Sender sender) {
    return new GuardedWrite(this, pool, mutation.asOf(clock), sender).start();
  }

  /** Call it when a server is back, before any other request goes out on the connection. */
  public void removeStaleCopies(WriterPool.Connection returned) {
    staleCopies.removeFrom(returned);
  }

  public Counts counts() {
    return new Counts(
        misses.repaired.sum(),
        misses.absent.sum(),
        misses.inDoubt.sum(),
        intents.refused.sum(),
        intents.unannounced.sum());
  }
}
