package io.keyjournal.producer.guard;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.Run;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Observation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** The guard that the clients of one journal share: its keys, its vault and its counts. */
public final class Guard implements AutoCloseable {
  private static final int MAX_HELPERS = 16;

  /** Totals since the start. */
  public record Counts(long repaired, long absent, long inDoubt, long refused, long unannounced) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0);
  }

  private final KeyFilter keys;
  private final Duration timeout;
  private final Outbox outbox;
  private final Sink sink;
  private final Intents intents;
  private final LongAdder repaired = new LongAdder();
  private final LongAdder absent = new LongAdder();
  private final LongAdder inDoubt = new LongAdder();
  private final ExecutorService helpers =
      new ThreadPoolExecutor(
          0,
          MAX_HELPERS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          Threads.daemons("repair"),
          (work, busy) -> work.run());

  /** Fails if the sink answers and refuses the token, or guards other keys or another pool. */
  public Guard(GuardSettings settings, Outbox outbox) {
    this.outbox = outbox;
    keys = new KeyFilter(settings.patterns(), List.of());
    timeout = settings.timeout();
    intents = new Intents(settings, outbox);
    sink = new Sink(settings);
    sink.checkIfReachable();
  }

  /** The part of {@link #covers} that allocates nothing, for a read that may well hit. */
  public boolean mayCover(byte[] key) {
    return keys.matches(key);
  }

  /** A namespace's version is never guarded: an old one would revive invalidated items. */
  public boolean covers(byte[] key) {
    return mayCover(key) && !NamespaceVersion.isKey(key);
  }

  public Counts counts() {
    return new Counts(
        repaired.sum(), absent.sum(), inDoubt.sum(), intents.refused(), intents.unannounced());
  }

  Intents intents() {
    return intents;
  }

  /** Repairs the misses of a multi-get side by side; when all are busy, the caller does. */
  ExecutorService helpers() {
    return helpers;
  }

  /** Whether the vault is worth asking. If not, that counts as a miss in doubt. */
  boolean mayAsk() throws InterruptedException {
    // The vault would serve what our own flush or gap has ended, until it has read of that.
    boolean informed =
        !outbox.owesMarker() || (!outbox.isStalledFor(timeout) && outbox.awaitDelivery(timeout));
    if (informed && !sink.isSilent()) {
      return true;
    }
    inDoubt.increment();
    return false;
  }

  void countDoubt() {
    inDoubt.increment();
  }

  /** The vault's copy. In doubt, the answer is a miss. */
  Optional<Copy> find(byte[] key) throws InterruptedException {
    try {
      Optional<Copy> copy = sink.find(key);
      if (copy.isEmpty()) {
        absent.increment();
      }
      return copy;
    } catch (UnavailableException e) {
      inDoubt.increment();
      return Optional.empty();
    }
  }

  void journalRepair(byte[] key, Copy copy, String server) {
    repaired.increment();
    long now = System.currentTimeMillis();
    outbox.post(
        new Observation.Restored(
            Key.wrap(key),
            server,
            Deadline.ofTtl(copy.ttl(), now),
            copy.item().getData().length,
            new Run(0, 0),
            0,
            now,
            outbox.source()));
  }

  @Override
  public void close() {
    helpers.shutdown();
  }
}
