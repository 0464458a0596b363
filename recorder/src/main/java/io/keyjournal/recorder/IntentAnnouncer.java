package io.keyjournal.recorder;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Intent;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * Tells the vault of a write before it is sent. The vault serves and copies nothing for the key
 * until the write's own event, which carries the same id, or a withdrawal.
 */
final class IntentAnnouncer {
  final LongAdder refused = new LongAdder();
  final LongAdder unannounced = new LongAdder();

  private final GuardOptions options;
  private final Outbox outbox;
  private final String writer =
      Long.toUnsignedString(new SecureRandom().nextLong(), Character.MAX_RADIX) + "-";
  private final AtomicLong issued = new AtomicLong();

  IntentAnnouncer(GuardOptions options, Outbox outbox) {
    this.options = options;
    this.outbox = outbox;
  }

  String newId(Mutation mutation) {
    return (needsProof(mutation) ? Intent.WRITE_ID_PREFIX : Intent.ID_PREFIX)
        + writer
        + Long.toString(issued.incrementAndGet(), Character.MAX_RADIX);
  }

  /** Whether the call fails unless the vault is sure to learn what it wrote. */
  boolean needsProof(Mutation mutation) {
    return !mutation.isRemoval() && !options.writeThrough();
  }

  /** Whether waiting for Kafka would only cost a timeout. */
  boolean isStalled() {
    return outbox.isStalledFor(options.timeout());
  }

  /** Whether Kafka gets the outcomes that have been recorded so far, within the timeout. */
  CompletableFuture<Boolean> outcomesDelivered() {
    return outbox.guardedDeliveredWithin(options.timeout());
  }

  /** The intent, once Kafka has it; empty if the timeout or the cancelling of the call is first. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
  CompletableFuture<Optional<Intent>> announce(
      Mutation mutation, String server, CompletableFuture<?> call) {
    Intent intent =
        new Intent.Announced(
            mutation.intent(), mutation.key(), server, outbox.clock().millis(), mutation.source());
    long deadline = System.nanoTime() + options.timeout().toNanos();
    // It is withdrawn as the call is cancelled, so that a writer that then closes delivers that
    // too.
    Supplier<CompletableFuture<Boolean>> delivery =
        () -> {
          CompletableFuture<Boolean> delivered =
              outbox.guardedDeliveredWithin(Duration.ofNanos(deadline - System.nanoTime()));
          call.whenComplete((outcome, cancelled) -> delivered.complete(false));
          return delivered;
        };
    if (!isStalled()) {
      return deliver(intent, delivery);
    }
    // An intent that arrives after its write was refused only costs the vault its copy.
    return options.writeThrough()
        ? completedFuture(Optional.empty())
        : deliverAfterBacklog(intent, delivery);
  }

  private CompletableFuture<Optional<Intent>> deliver(
      Intent intent, Supplier<CompletableFuture<Boolean>> delivery) {
    if (!outbox.offer(intent)) {
      return deliverAfterBacklog(intent, delivery);
    }
    return delivery
        .get()
        .thenApply(
            delivered -> {
              if (!delivered) {
                withdraw(intent);
              }
              return delivered ? Optional.of(intent) : Optional.empty();
            });
  }

  private CompletableFuture<Optional<Intent>> deliverAfterBacklog(
      Intent intent, Supplier<CompletableFuture<Boolean>> delivery) {
    return delivery
        .get()
        .thenCompose(gone -> gone ? deliver(intent, delivery) : completedFuture(Optional.empty()));
  }

  /** Declares a gap for a write that Kafka has no intent of, or throws if it must not be sent. */
  void permitUnannounced(Key key) {
    if (!options.writeThrough()) {
      refused.increment();
      throw new UnavailableException(
          "the key is guarded and Kafka did not answer within %d ms, so nothing was changed"
              .formatted(options.timeout().toMillis()));
    }
    unannounced.increment();
    outbox.declareGap("guarded keys were written while Kafka did not answer", key);
  }

  /** Whether the mutation is to be made even if its call fails. */
  boolean insistsOn(Mutation mutation) {
    return options.removesAnyway() && mutation.isRemoval();
  }

  /** The delete is uncertain, so that the vault also removes what another writer puts back. */
  void journalLate(Mutation removal, String server) {
    refused.increment();
    outbox.postUnannounced(
        new Command.Delete(
            removal.key(),
            server,
            false,
            Command.UNANNOUNCED,
            outbox.clock().millis(),
            removal.source()));
  }

  /** Says that the call changed nothing. */
  void withdraw(Intent intent) {
    long now = outbox.clock().millis();
    outbox.post(
        new Intent.Withdrawn(intent.id(), intent.key(), intent.server(), now, intent.source()));
  }
}
