package io.keyjournal.recorder;

import static io.keyjournal.recorder.WriteOutcome.APPLIED;
import static io.keyjournal.recorder.WriteOutcome.CLIENT_ERROR;
import static io.keyjournal.recorder.WriteOutcome.EXISTS;
import static io.keyjournal.recorder.WriteOutcome.NOT_FOUND;
import static io.keyjournal.recorder.WriteOutcome.NOT_SENT;
import static io.keyjournal.recorder.WriteOutcome.SERVER_ERROR;
import static io.keyjournal.recorder.WriteOutcome.UNANSWERED;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.recorder.Mutation.Kind;
import io.keyjournal.schemas.Intent;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/**
 * One mutation of a guarded key. If it depends on the old value it repairs that first, and takes a
 * lease for no value. If it is bound to fail it is answered here, so the vault keeps its copy.
 */
final class GuardedWrite {
  private static final int MAX_TRIES = 3;

  private final KeyGuard guard;
  private final WriterPool pool;
  private final Mutation asked;
  private final NewValue value;
  private final KeyGuard.Sender sender;
  private final CompletableFuture<WriteOutcome> result = new CompletableFuture<>();
  private long deadline;
  private volatile Optional<CacheItem> offeredItem = Optional.empty();
  private volatile boolean sinkHasValue;

  GuardedWrite(
      KeyGuard guard, WriterPool pool, Mutation asked, NewValue value, KeyGuard.Sender sender) {
    this.value = value;
    this.guard = guard;
    this.pool = pool;
    this.asked = asked;
    this.sender = sender;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The result has either ending.
  CompletableFuture<WriteOutcome> start() {
    CompletableFuture<WriteOutcome> outcome =
        asked.kind() == Kind.SET || asked.isRemoval()
            ? announced(asked)
            : guard.staleCopies.removed().thenCompose(removed -> readFirst(1));
    outcome.thenApply(result::complete).exceptionally(result::completeExceptionally);
    return result;
  }

  private CompletableFuture<WriteOutcome> readFirst(int tries) {
    return guard
        .misses
        .read(pool, asked.key())
        .thenCompose(
            current -> current.map(item -> onPresent(item, tries)).orElseGet(this::onMissing));
  }

  /** The server may lose the item before the update lands, which must not make it start anew. */
  private CompletableFuture<WriteOutcome> updateExisting(int tries) {
    return announced(asked.withoutCreating())
        .thenCompose(
            outcome -> {
              if (outcome != NOT_FOUND) {
                return completedFuture(outcome);
              }
              return tries < MAX_TRIES
                  ? readFirst(tries + 1)
                  : failedFuture(
                      new UnavailableException("memcached keeps losing the guarded key"));
            });
  }

  private CompletableFuture<WriteOutcome> onMissing() {
    return switch (asked.kind()) {
      case ADD, UPDATE_OR_CREATE -> announced(asked);
      default -> completedFuture(NOT_FOUND);
    };
  }

  private CompletableFuture<WriteOutcome> onPresent(CacheItem current, int tries) {
    return switch (asked.kind()) {
      case ADD -> completedFuture(EXISTS);
      case CAS -> asked.cas() == current.cas() ? announced(asked) : completedFuture(EXISTS);
      // By CAS, since a plain replace would succeed on a lease, and so revive an ended session.
      case REPLACE -> announced(asked.asCas(current.cas()));
      case TOUCH -> send(asked);
      case UPDATE, UPDATE_OR_CREATE -> updateExisting(tries);
      default -> announced(asked);
    };
  }

  /** Kafka gets the intent and the sink the value, side by side, before anything is sent. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
  private CompletableFuture<WriteOutcome> announced(Mutation plain) {
    String server = pool.connectionFor(asked.key()).server();
    Mutation first = plain.announcedAs(guard.intents.newId(plain));
    CompletableFuture<Optional<Intent>> announcement =
        guard.intents.announce(first, server, result);
    // While Kafka is down, the sink is spared the values of writes that will be refused.
    CompletableFuture<Boolean> worthOffering =
        guard.intents.isStalled()
            ? announcement.thenApply(Optional::isPresent)
            : completedFuture(true);
    CompletableFuture<Boolean> offered =
        worthOffering.thenCompose(
            worth ->
                worth
                    ? guard
                        .vault
                        .requireSameJournal()
                        .thenCompose(same -> offer(first, announcement))
                    : completedFuture(false));
    result.whenComplete((outcome, cancelled) -> offered.complete(false));
    return announcement.thenCompose(
        intent ->
            offered
                .whenComplete(
                    (taken, refusal) -> {
                      sinkHasValue = refusal == null && taken;
                      if (refusal != null) {
                        intent.ifPresent(guard.intents::withdraw);
                      }
                    })
                .thenCompose(
                    taken -> carryOut(intent.isPresent() ? first : plain, intent, server)));
  }

  private CompletableFuture<Boolean> offer(
      Mutation first, CompletableFuture<Optional<Intent>> announcement) {
    if (asked.kind() != Kind.UPDATE && asked.kind() != Kind.UPDATE_OR_CREATE) {
      return offer(first, value.after(Optional.empty()));
    }
    // Read after the intent, so that the vault sees any write that comes between read and update.
    return announcement
        .thenCompose(
            intent ->
                intent.isEmpty()
                    ? completedFuture(false)
                    : MissRepairer.peek(pool.connectionFor(asked.key()), asked.key())
                        .thenCompose(held -> offerUpdate(first, held.filter(CacheItem::isValue))))
        .exceptionally(serverIsDown -> false);
  }

  private CompletableFuture<Boolean> offerUpdate(Mutation first, Optional<CacheItem> current) {
    boolean isKnown = current.isPresent() || first.kind() == Kind.UPDATE_OR_CREATE;
    return offer(first, isKnown ? value.after(current) : Optional.empty());
  }

  private CompletableFuture<Boolean> offer(Mutation first, Optional<CacheItem> item) {
    offeredItem = item;
    return item.map(known -> guard.offers.offer(first, known)).orElse(completedFuture(false));
  }

  private CompletableFuture<WriteOutcome> carryOut(
      Mutation first, Optional<Intent> intent, String server) {
    if (guard.intents.insistsOn(asked) && (intent.isEmpty() || result.isCancelled())) {
      intent.ifPresent(guard.intents::withdraw);
      return removeAnyway(server);
    }
    if (result.isCancelled()) {
      intent.ifPresent(guard.intents::withdraw);
      return completedFuture(NOT_SENT);
    }
    if (intent.isEmpty()) {
      guard.intents.permitUnannounced(asked.key());
    }
    return guard
        .staleCopies
        .beforeWrite(pool, asked, server)
        .thenCompose(
            noCopyIsLeft -> {
              deadline = System.nanoTime() + pool.timeout().toNanos();
              return attempt(first, 1)
                  .thenApply(outcome -> settle(outcome, intent, server))
                  .thenApply(outcome -> keepIfUntaken(first, outcome))
                  .thenCompose(
                      outcome ->
                          clearOwner(outcome, server)
                              .thenCompose(
                                  cleared ->
                                      finish(
                                          outcome, intent.isPresent(), noCopyIsLeft && cleared)));
            });
  }

  /** The call fails all the same, since the removal is undone if this writer is killed now. */
  private CompletableFuture<WriteOutcome> removeAnyway(String server) {
    guard.intents.journalLate(asked, server);
    return guard
        .staleCopies
        .deleteEverywhere(pool, asked.key())
        .thenCompose(
            deleted ->
                failedFuture(
                    new UnavailableException(
                        "the guarded key is removed, but Kafka has yet to learn of that: try again")));
  }

  private CompletableFuture<Boolean> clearOwner(WriteOutcome outcome, String server) {
    return asked.surelyChanged(outcome)
        ? guard.staleCopies.afterWrite(pool, asked.key(), server)
        : completedFuture(true);
  }

  private WriteOutcome keepIfUntaken(Mutation first, WriteOutcome outcome) {
    boolean isOwed = outcome == APPLIED && !sinkHasValue && !first.intent().isEmpty();
    Optional<CacheItem> item = offeredItem;
    if (isOwed && item.isPresent()) {
      guard.lateOffers.keep(first, item.get());
    } else if (asked.surelyChanged(outcome)) {
      guard.lateOffers.forget(asked.key());
    }
    return outcome;
  }

  /**
   * The vault can tell what an offered set did even if its writer is killed now. Of any other call
   * it needs the outcome, so that is in Kafka before the client hears of it.
   */
  private CompletableFuture<WriteOutcome> finish(
      WriteOutcome outcome, boolean wasAnnounced, boolean noCopyIsLeft) {
    boolean changed = asked.surelyChanged(outcome);
    if ((asked.kind() == Kind.SET && sinkHasValue) || !(changed || asked.isRemoval())) {
      return completedFuture(outcome);
    }
    if (changed && asked.isRemoval() && !noCopyIsLeft) {
      throw new UnavailableException(
          "the guarded key may be left on a server that is out of reach, and the sink does not answer: try again");
    }
    return wasAnnounced
        ? guard.intents.outcomesDelivered().thenApply(inTime -> requireProof(outcome, inTime))
        : completedFuture(outcome);
  }

  private WriteOutcome requireProof(WriteOutcome outcome, boolean isJournaled) {
    if (!isJournaled && guard.intents.needsProof(asked)) {
      throw new UnavailableException(
          "the guarded key was written, but Kafka has yet to learn of that, so the write may not last");
    }
    return outcome;
  }

  /** A write that was sent and got no answer may yet land, so its intent stays open. */
  private WriteOutcome settle(WriteOutcome outcome, Optional<Intent> intent, String server) {
    if (outcome != UNANSWERED) {
      boolean changed = asked.surelyChanged(outcome);
      if (outcome != NOT_SENT) {
        guard.staleCopies.afterReply(pool, asked.key(), server, changed);
      }
      if (!changed) {
        intent.ifPresent(guard.intents::withdraw);
      }
    }
    return outcome;
  }

  private CompletableFuture<WriteOutcome> send(Mutation attempt) {
    return result.isCancelled() && !guard.intents.insistsOn(asked)
        ? completedFuture(NOT_SENT)
        : sender.send(attempt);
  }

  /** Sends, and looks again if a lease may be what the write failed on. */
  private CompletableFuture<WriteOutcome> attempt(Mutation attempt, int tries) {
    return send(attempt)
        .thenCompose(
            outcome -> {
              boolean refused = outcome == EXISTS || outcome == NOT_FOUND;
              boolean error = outcome == CLIENT_ERROR || outcome == SERVER_ERROR;
              return switch (asked.kind()) {
                case ADD, REPLACE -> refused ? storeAgain(attempt) : completedFuture(outcome);
                case UPDATE, UPDATE_OR_CREATE ->
                    error ? afterFailedUpdate(attempt, outcome, tries) : completedFuture(outcome);
                default -> completedFuture(outcome);
              };
            });
  }

  private CompletableFuture<WriteOutcome> storeAgain(Mutation failed) {
    if (System.nanoTime() - deadline > 0) {
      return failedFuture(new TimeoutException("Timed out racing other writers of a guarded key"));
    }
    boolean adds = asked.kind() == Kind.ADD;
    return MissRepairer.peek(pool.connectionFor(asked.key()), asked.key())
        .thenCompose(
            held -> {
              boolean present = held.filter(CacheItem::isValue).isPresent();
              if (present == adds) {
                return completedFuture(present ? EXISTS : NOT_FOUND);
              }
              Mutation plain = asked.announcedAs(failed.intent());
              return attempt(held.map(item -> plain.asCas(item.cas())).orElse(plain), 1);
            });
  }

  /** A lease is not a number, and stands for a missing counter. */
  private CompletableFuture<WriteOutcome> afterFailedUpdate(
      Mutation failed, WriteOutcome error, int tries) {
    WriterPool.Connection connection = pool.connectionFor(asked.key());
    return MissRepairer.peek(connection, asked.key())
        .thenCompose(
            held -> {
              if (held.filter(CacheItem::isValue).isPresent() || tries == MAX_TRIES) {
                return completedFuture(error);
              }
              if (failed.kind() == Kind.UPDATE) {
                return completedFuture(NOT_FOUND);
              }
              return held.map(lease -> MissRepairer.release(connection, asked.key(), lease))
                  .orElse(completedFuture(true))
                  .thenCompose(released -> attempt(failed, tries + 1));
            });
  }
}
