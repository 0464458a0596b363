package io.keyjournal.producer.send;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.journal.outbox.Outbox;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.exception.MemcachedException;
import org.jspecify.annotations.Nullable;

/** Sends one client's mutations. Each ends in the outbox, unless it surely changed nothing. */
public final class Dispatcher {
  private final MemcachedClient client;
  private final CommandFactory protocol;
  private final Outbox outbox;
  private final Flushes flushes;
  private final Roster roster;
  private final AtomicReference<@Nullable CountDownLatch> lastFlush = new AtomicReference<>();
  private final Unawaited unawaited = new Unawaited();

  /** The protocol is the client's original command factory. */
  public Dispatcher(
      MemcachedClient client,
      CommandFactory protocol,
      Outbox outbox,
      Flushes flushes,
      Roster roster) {
    this.roster = roster;
    this.client = client;
    this.protocol = protocol;
    this.flushes = flushes;
    this.outbox = outbox;
  }

  /** Sends a mutation and waits for the server's reply, which may be an error. */
  public Reply send(Mutation mutation, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    KeyExchange exchange = exchangeOf(mutation);
    Session session = write(exchange);
    try {
      Sessions.await(client, exchange, session, timeoutMillis);
    } finally {
      if (!exchange.isAnswered()) {
        exchange.reportUnanswered();
      }
    }
    if (!exchange.isAnswered()) {
      throw new MemcachedException("Session has been closed");
    }
    return exchange.reply();
  }

  /**
   * Sends a noreply call with a reply that nobody awaits, since only a reply says whether it
   * landed. Past the client's limit of queued noreply calls it waits, rather than fail.
   */
  public void sendUnawaited(Mutation mutation, long timeoutMillis)
      throws MemcachedException, TimeoutException, InterruptedException {
    if (unawaited.hasAtLeast(client.getConnector().getNoReplyOpsFlowControl().max())) {
      send(mutation, timeoutMillis);
      return;
    }
    KeyExchange exchange = exchangeOf(mutation);
    write(exchange);
    unawaited.add(exchange);
  }

  private KeyExchange exchangeOf(Mutation mutation) {
    return new KeyExchange(mutation.toRequest(protocol), new Recorder(outbox, mutation));
  }

  private Session write(KeyExchange exchange) throws MemcachedException {
    try {
      Session session = client.getConnector().send(exchange);
      exchange.sentOn(session);
      return session;
    } catch (MemcachedException noConnection) {
      // The app meant the old value to go, so no backup may bring it back.
      exchange.reportUnanswered();
      throw new NotSentException(noConnection);
    }
  }

  /** A flush of one server, which the client itself writes to the connection. */
  public Command flush(CountDownLatch latch, int delay, boolean noreply) {
    if (!latch.equals(lastFlush.getAndSet(latch)) && isFlushOfAllServers()) {
      // Xmemcached skips them without a word, but the app meant their keys to go too.
      roster.absent().forEach(server -> flushes.journal(server, delay));
    }
    return new FlushExchange(protocol, latch, delay, !noreply, flushes, unawaited).watched();
  }

  /** Nothing that reaches a command factory tells it from the flush of one server. */
  private static boolean isFlushOfAllServers() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(frame -> frame.getMethodName().equals("flushAllMemcachedServers")));
  }

  /** Journals the unawaited calls that are lost or overdue. Call it every so often. */
  public void sweep() {
    unawaited.sweep(client.getConnector().isStarted() ? client.getOpTimeout() : 0);
  }

  /** Returns once every call so far is in the outbox, if only as of unknown outcome. */
  public void settle(Duration limit) throws InterruptedException {
    unawaited.awaitReplies(System.nanoTime() + limit.toNanos());
  }
}
