package io.keyjournal.recorder;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.SessionLock;
import io.keyjournal.journal.JournalConfig;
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
 * not answer, as far as the {@link GuardOptions} say so; nothing has changed then, but that a
 * removal may have been made without reaching every copy, or Kafka.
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
     * Sends the command, as a {@code cas} or as an update that creates nothing if the attempt is of
     * that kind, and {@linkplain Recorder#record records} the attempt before completing. Any thread
     * may call it, and it must not block. A failure counts as {@link WriteOutcome#UNANSWERED}.
     */
    CompletableFuture<WriteOutcome> send(Mutation attempt);
  }

  final IntentAnnouncer intents;
  final MissRepairer misses;
  final StaleCopies staleCopies;
  final VaultClient vault;
  final ValueOffers offers;
  final LateOffers lateOffers;
  private final KeyFilter keys;
  private final WriterClock clock;

  KeyGuard(GuardOptions options, JournalConfig journal, Outbox outbox) {
    keys = options.keys();
    clock = outbox.clock();
    intents = new IntentAnnouncer(options, outbox);
    vault = new VaultClient(options, journal);
    misses = new MissRepairer(options, vault, outbox);
    offers = new ValueOffers(vault, options.timeout());
    lateOffers = new LateOffers(offers, clock);
    staleCopies = new StaleCopies(vault);
  }

  /** The part of {@link #covers} that allocates nothing, for a read that may well hit. */
  public boolean mayCover(byte[] key) {
    return keys.matches(key);
  }

  /** Never a namespace's version, which would revive invalidated items, nor a session's lock. */
  public boolean covers(byte[] key) {
    return mayCover(key) && !NamespaceVersion.isKey(key) && !SessionLock.isKey(key);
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
   * Carries out a mutation of a covered key. Once the future is cancelled, nothing more is sent,
   * but for a removal that is {@linkplain GuardOptions#removesAnyway made anyway}.
   *
   * @return the outcome of the last attempt, whose reply is the client's; but {@code NOT_FOUND} and
   *     {@code EXISTS} may be the guard's own answers, which the writer must put into words
   */
  public CompletableFuture<WriteOutcome> write(
      WriterPool pool, Mutation mutation, NewValue value, Sender sender) {
    return new GuardedWrite(this, pool, mutation.asOf(clock), value, sender).start();
  }

  /**
   * Call it when a server is first reached and whenever it is back, before any other request goes
   * out on the connection.
   */
  public void removeStaleCopies(WriterPool.Connection reached) {
    staleCopies.removeFrom(reached);
  }

  /**
   * Wait for this before reading a covered key: a server that has just been reached may hold
   * sessions that other writers ended meanwhile. It is nearly always done, and never fails.
   */
  public CompletableFuture<?> staleCopiesRemoved() {
    return staleCopies.removed();
  }

  void close() {
    lateOffers.close();
    vault.close();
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
