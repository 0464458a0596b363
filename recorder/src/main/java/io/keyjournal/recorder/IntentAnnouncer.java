package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Intent;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * Tells the vault of a write before it is sent. The vault serves and copies nothing for the key
 * until the write's own event, which carries the same id, or a withdrawal.
 */
final class IntentAnnouncer {
  final LongAdder refused = new LongAdder();
  final LongAdder unannounced = new LongAdder();

  private final GuardOptions options;
  private final Outbox outbox;
  private final String prefix =
      Intent.ID_PREFIX
          + Long.toUnsignedString(new SecureRandom().nextLong(), Character.MAX_RADIX)
          + "-";
  private final AtomicLong issued = new AtomicLong();

  IntentAnnouncer(GuardOptions options, Outbox outbox) {
    this.options = options;
    this.outbox = outbox;
  }

  /** The intent, once Kafka has it; empty if Kafka does not answer in time. */
  CompletableFuture<Optional<Intent>> announce(Mutation mutation, String server) {
    String id = prefix + Long.toString(issued.incrementAndGet(), Character.MAX_RADIX);
    Intent intent =
        new Intent.Announced(
            id, mutation.key(), server, System.currentTimeMillis(), mutation.source());
    long deadline = System.nanoTime() + options.timeout().toNanos();
    if (!outbox.isStalledFor(options.timeout())) {
      return deliver(intent, deadline);
    }
    // An intent that arrives after its write was refused only costs the vault its copy.
    return options.writeThrough()
        ? completedFuture(Optional.empty())
        : deliverAfterBacklog(intent, deadline);
  }

  private CompletableFuture<Optional<Intent>> deliver(Intent intent, long deadline) {
    if (!outbox.offer(intent)) {
      return deliverAfterBacklog(intent, deadline);
    }
    return deliveredBy(deadline)
        .thenApply(
            delivered -> {
              if (!delivered) {
                withdraw(intent);
              }
              return delivered ? Optional.of(intent) : Optional.empty();
            });
  }

  private CompletableFuture<Optional<Intent>> deliverAfterBacklog(Intent intent, long deadline) {
    return deliveredBy(deadline)
        .thenCompose(gone -> gone ? deliver(intent, deadline) : completedFuture(Optional.empty()));
  }

  private CompletableFuture<Boolean> deliveredBy(long deadline) {
    return outbox.deliveredWithin(Duration.ofNanos(deadline - System.nanoTime()));
  }

  /** Declares a gap for a write that Kafka has no intent of, or throws if it must not be sent. */
  void permitUnannounced() {
    if (!options.writeThrough()) {
      refused.increment();
      throw new UnavailableException(
          "the key is guarded and Kafka did not answer within %d ms, so nothing was changed"
              .formatted(options.timeout().toMillis()));
    }
    unannounced.increment();
    outbox.declareGap("guarded keys were written while Kafka did not answer");
  }

  /** Says that the call changed nothing. */
  void withdraw(Intent intent) {
    long now = System.currentTimeMillis();
    outbox.post(
        new Intent.Withdrawn(intent.id(), intent.key(), intent.server(), now, intent.source()));
  }
}
