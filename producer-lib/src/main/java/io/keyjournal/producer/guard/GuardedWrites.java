package io.keyjournal.producer.guard;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.producer.send.Dispatcher;
import io.keyjournal.producer.send.Mutation;
import io.keyjournal.producer.send.NotSentException;
import io.keyjournal.producer.send.Reply;
import io.keyjournal.producer.send.Sessions;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.utils.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * The mutations of guarded keys. One that depends on the old value repairs it first, and takes a
 * lease for no value. One that is bound to fail is answered here, so the vault keeps its copy.
 */
public final class GuardedWrites {

  @FunctionalInterface
  private interface Step {
    Reply take(Mutation mutation, long timeoutMillis)
        throws MemcachedException, TimeoutException, InterruptedException;
  }

  private static final Reply NOT_STORED = Reply.unchanged(false);

  private final Intents intents;
  private final Repairs repairs;
  private final Dispatcher dispatcher;
  private final MemcachedSessionLocator locator;
  private final StaleCopies staleCopies;

  public GuardedWrites(
      Guard guard,
      Repairs repairs,
      Dispatcher dispatcher,
      MemcachedSessionLocator locator,
      StaleCopies staleCopies) {
    intents = guard.intents();
    this.repairs = repairs;
    this.dispatcher = dispatcher;
    this.locator = locator;
    this.staleCopies = staleCopies;
  }

  public Reply send(Mutation mutation, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    if (mutation.type() == CommandType.SET || mutation.isRemoval()) {
      return announced(mutation, timeoutMillis, this::plain);
    }
    CachedData current = repairs.read(mutation.key(), timeoutMillis);
    return current == null
        ? onMissing(mutation, timeoutMillis)
        : onPresent(mutation, current, timeoutMillis);
  }

  /** A noreply call. On the binary protocol, counting creates a missing counter. */
  public void sendQuietly(Mutation mutation, long timeoutMillis, Protocol protocol)
      throws MemcachedException, TimeoutException, InterruptedException {
    Reply reply = send(mutation, timeoutMillis);
    if (protocol == Protocol.Binary && Reply.NO_COUNTER.equals(reply.result())) {
      announced(mutation, timeoutMillis, this::plain);
    }
  }

  private Reply onMissing(Mutation mutation, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    return switch (mutation.type()) {
      case ADD -> announced(mutation, timeoutMillis, this::add);
      case INCR, DECR -> Reply.unchanged(Reply.NO_COUNTER);
      case GAT -> Reply.unchanged(null);
      default -> NOT_STORED;
    };
  }

  private Reply onPresent(Mutation mutation, CachedData current, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    return switch (mutation.type()) {
      case ADD -> NOT_STORED;
      case CAS ->
          mutation.operand() == current.getCas()
              ? announced(mutation, timeoutMillis, this::plain)
              : NOT_STORED;
      case REPLACE -> announced(mutation.asCas(current.getCas()), timeoutMillis, this::replace);
      case INCR, DECR -> announced(mutation, timeoutMillis, this::count);
      case TOUCH, GAT -> plain(mutation, timeoutMillis);
      default -> announced(mutation, timeoutMillis, this::plain);
    };
  }

  /** A write that was sent and got no answer may yet land, so its intent stays open. */
  private Reply announced(Mutation mutation, long timeoutMillis, Step step)
      throws MemcachedException, TimeoutException, InterruptedException {
    Session likely = locator.getSessionByKey(mutation.key());
    String server = likely == null ? "" : Sessions.serverOf(likely);
    Optional<Intents.Intent> intent = intents.announce(mutation.keyBytes(), server);
    staleCopies.removeFromOtherServers(mutation.key(), server);
    if (mutation.isRemoval()) {
      // A session is over once the app has tried to end it, whether or not the call succeeds.
      staleCopies.noteOnAbsentServers(mutation.key());
      staleCopies.note(server, mutation.key());
    }
    Reply reply;
    try {
      reply =
          step.take(mutation.announcedAs(intent.map(Intents.Intent::id).orElse("")), timeoutMillis);
    } catch (NotSentException e) {
      intent.ifPresent(intents::withdraw);
      throw e;
    }
    staleCopies.forget(server, mutation.key());
    if (reply.changed()) {
      staleCopies.noteOnAbsentServers(mutation.key());
    } else {
      intent.ifPresent(intents::withdraw);
    }
    return reply;
  }

  private Reply plain(Mutation mutation, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    Reply reply = dispatcher.send(mutation, timeoutMillis);
    return reply.result() instanceof CachedData item && !Repairs.isValue(item)
        ? new Reply(null, null, reply.changed())
        : reply;
  }

  private Reply add(Mutation add, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    return untilDecided(
        add,
        timeoutMillis,
        held -> held == null ? add : Repairs.isValue(held) ? null : add.asCas(held.getCas()));
  }

  /** By CAS, since a plain replace would succeed on a lease, and so revive an ended session. */
  private Reply replace(Mutation cas, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    return untilDecided(
        cas,
        timeoutMillis,
        held -> held != null && Repairs.isValue(held) ? cas.asCas(held.getCas()) : null);
  }

  /** Chooses the next attempt from what memcached holds; null if the write has failed for good. */
  @FunctionalInterface
  private interface Retry {
    @Nullable Mutation given(@Nullable CachedData held);
  }

  private Reply untilDecided(Mutation first, long timeoutMillis, Retry retry)
      throws MemcachedException, TimeoutException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    for (Mutation attempt = first; attempt != null; ) {
      Reply reply = dispatcher.send(attempt, timeoutMillis);
      if (reply.changed() || reply.error() != null) {
        return reply;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("Timed out racing other writers of a guarded key");
      }
      attempt = retry.given(repairs.peek(first.key(), timeoutMillis));
    }
    return NOT_STORED;
  }

  /** A lease is not a number, and stands for a missing counter. */
  private Reply count(Mutation mutation, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    Reply reply = dispatcher.send(mutation, timeoutMillis);
    return reply.error() != null && !Repairs.isValue(repairs.peek(mutation.key(), timeoutMillis))
        ? Reply.unchanged(Reply.NO_COUNTER)
        : reply;
  }
}
