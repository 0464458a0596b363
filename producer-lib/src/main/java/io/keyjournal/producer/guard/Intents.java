package io.keyjournal.producer.guard;

import io.keyjournal.core.Key;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Intent.Announced;
import io.keyjournal.schemas.Intent.Withdrawn;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import net.rubyeye.xmemcached.exception.MemcachedException;

/**
 * Tells the vault of a write before it is sent. The vault serves and copies nothing for the key
 * until the write's own event, which carries the same id, or a withdrawal.
 */
final class Intents {

  /** An intent that Kafka has. */
  record Intent(String id, Key key, String server) {}

  private final GuardSettings settings;
  private final Outbox outbox;
  private final String prefix =
      "i-" + Long.toUnsignedString(new SecureRandom().nextLong(), Character.MAX_RADIX) + "-";
  private final AtomicLong issued = new AtomicLong();
  private final LongAdder refused = new LongAdder();
  private final LongAdder unannounced = new LongAdder();

  Intents(GuardSettings settings, Outbox outbox) {
    this.settings = settings;
    this.outbox = outbox;
  }

  /**
   * Returns once Kafka has the intent.
   *
   * @return empty if Kafka does not answer and the write is to go through all the same
   * @throws MemcachedException if Kafka does not answer and the write must not be sent
   */
  Optional<Intent> announce(byte[] key, String server)
      throws MemcachedException, InterruptedException {
    String id = prefix + Long.toString(issued.incrementAndGet(), Character.MAX_RADIX);
    Intent intent = new Intent(id, Key.wrap(key), server);
    if (deliver(intent)) {
      return Optional.of(intent);
    }
    if (settings.writeThrough()) {
      unannounced.increment();
      outbox.declareGap("guarded keys were written while Kafka did not answer");
      return Optional.empty();
    }
    refused.increment();
    throw new MemcachedException(
        "the key is guarded and Kafka did not answer within %d ms, so nothing was changed"
            .formatted(settings.timeout().toMillis()));
  }

  private boolean deliver(Intent intent) throws InterruptedException {
    Duration limit = settings.timeout();
    long deadline = System.nanoTime() + limit.toNanos();
    // An intent that arrives after its write was refused only costs the vault its copy.
    if (outbox.isStalledFor(limit) && (settings.writeThrough() || !outbox.awaitDelivery(limit))) {
      return false;
    }
    while (!outbox.offer(
        new Announced(
            intent.id, intent.key, intent.server, System.currentTimeMillis(), outbox.source()))) {
      if (!outbox.awaitDelivery(until(deadline))) {
        return false;
      }
    }
    boolean delivered = false;
    try {
      delivered = outbox.awaitDelivery(until(deadline));
      return delivered;
    } finally {
      if (!delivered) {
        withdraw(intent);
      }
    }
  }

  private static Duration until(long deadline) {
    return Duration.ofNanos(deadline - System.nanoTime());
  }

  /** Says that the call changed nothing. */
  void withdraw(Intent intent) {
    outbox.post(
        new Withdrawn(
            intent.id, intent.key, intent.server, System.currentTimeMillis(), outbox.source()));
  }

  long refused() {
    return refused.sum();
  }

  long unannounced() {
    return unannounced.sum();
  }
}
