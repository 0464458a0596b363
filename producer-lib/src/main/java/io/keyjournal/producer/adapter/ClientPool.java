package io.keyjournal.producer.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Key;
import io.keyjournal.recorder.CacheItem;
import io.keyjournal.recorder.Mutation;
import io.keyjournal.recorder.WriteOutcome;
import io.keyjournal.recorder.WriterPool;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.command.CommandType;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.utils.Protocol;
import org.jspecify.annotations.Nullable;

/** An Xmemcached client as the guard reaches it, for one call and without waiting. */
record ClientPool(AttachedClient attached, long timeoutMillis) implements WriterPool {

  static CachedData toData(CacheItem item) {
    return new CachedData(item.flags(), item.value(), item.value().length, item.cas());
  }

  @Override
  public Connection connectionFor(Key key) {
    return new SessionConnection(text(key), null);
  }

  Connection connectionOn(Session session) {
    return new SessionConnection("", session);
  }

  @Override
  public List<Connection> connected() {
    return attached.sessions.present().stream().map(this::connectionOn).toList();
  }

  @Override
  public List<String> absent() {
    return attached.sessions.absent();
  }

  @Override
  public Duration timeout() {
    // An app may give Long.MAX_VALUE, which does not fit in nanoseconds.
    return Duration.ofNanos(TimeUnit.MILLISECONDS.toNanos(timeoutMillis));
  }

  /** Sends one attempt at an app's call. */
  CompletableFuture<WriteOutcome> send(
      WriteCall call, Mutation attempt, Consumer<ObservedWrite> beforeSending) {
    WriteCall sent = call.as(attempt);
    ReplyLatch latch = new ReplyLatch();
    ObservedWrite write =
        new ObservedWrite(
            sent.toRequest(attached.protocol, false), latch, attached.recorder, attempt);
    beforeSending.accept(write);
    try {
      return inTime(latch, write, write.sendThrough(attached.client))
          .whenComplete((replied, failure) -> write.reportUnanswered())
          .thenApply(replied -> write.outcome());
    } catch (MemcachedException noConnection) {
      return completedFuture(WriteOutcome.NOT_SENT);
    }
  }

  private CompletableFuture<Command> inTime(ReplyLatch latch, Command command, Session session) {
    return latch
        .released
        .completeOnTimeout(false, timeoutMillis, TimeUnit.MILLISECONDS)
        .thenCompose(
            replied -> {
              if (!replied) {
                return failedFuture(attached.sessions.timedOut(command, session, timeoutMillis));
              }
              ClientSessions.answered(session);
              return completedFuture(command);
            });
  }

  private static String text(Key key) {
    return new String(key.bytes(), UTF_8);
  }

  /** Xmemcached's only word of a reply, or of a closed connection, is to count a latch down. */
  private static final class ReplyLatch extends CountDownLatch {
    final CompletableFuture<Boolean> released = new CompletableFuture<>();

    ReplyLatch() {
      super(1);
    }

    @Override
    public void countDown() {
      super.countDown();
      released.complete(true);
    }
  }

  /** The first request chooses the session, since only sending it tells of a standby. */
  private final class SessionConnection implements Connection {
    private final String locatedKey;
    private volatile @Nullable Session session;

    SessionConnection(String locatedKey, @Nullable Session session) {
      this.locatedKey = locatedKey;
      this.session = session;
    }

    @Override
    public String server() {
      Session likely = session == null ? attached.locator.getSessionByKey(locatedKey) : session;
      return likely == null ? "" : ClientSessions.serverOf(likely);
    }

    @Override
    public CompletableFuture<Optional<CacheItem>> gets(Key key) {
      Command gets =
          attached.protocol.createGetCommand(
              text(key), key.bytes(), CommandType.GETS_ONE, RawTranscoder.INSTANCE);
      return ask(gets, true)
          .thenCompose(this::resultOf)
          .thenApply(
              held ->
                  held.map(CachedData.class::cast)
                      .map(
                          data -> new CacheItem(data.getData(), data.getFlag(), 0, data.getCas())));
    }

    @Override
    public CompletableFuture<Boolean> add(Key key, CacheItem item) {
      return store(CommandType.ADD, key, item, 0);
    }

    @Override
    public CompletableFuture<Boolean> cas(Key key, CacheItem item, long cas) {
      return store(CommandType.CAS, key, item, cas);
    }

    private CompletableFuture<Boolean> store(CommandType type, Key key, CacheItem item, long cas) {
      WriteCall call = WriteCall.store(type, text(key), key.bytes(), item.ttl(), toData(item), cas);
      return ask(call.toRequest(attached.protocol, false), true)
          .thenApply(store -> Boolean.TRUE.equals(store.getResult()));
    }

    @Override
    public CompletableFuture<Void> delete(Key key) {
      return ask(attached.protocol.createDeleteCommand(text(key), key.bytes(), 0, 0, false), false)
          .thenCompose(this::resultOf)
          .thenAccept(found -> {});
    }

    /**
     * As text, Xmemcached writes flags from 2^31 up as negative. memcached refuses that line, and
     * then runs the value as commands.
     */
    @Override
    public boolean canStore(CacheItem item) {
      return item.flags() >= 0 || attached.protocol.getProtocol() == Protocol.Binary;
    }

    private CompletableFuture<Optional<Object>> resultOf(Command command) {
      return command.getException() == null
          ? completedFuture(Optional.ofNullable(command.getResult()))
          : failedFuture(command.getException());
    }

    private CompletableFuture<Command> ask(Command command, boolean mayTimeOut) {
      ReplyLatch latch = new ReplyLatch();
      command.setLatch(latch);
      Session chosen = session;
      try {
        if (chosen == null) {
          chosen = attached.client.getConnector().send(command);
          session = chosen;
        } else if (chosen.isClosed()) {
          throw new MemcachedException(ClientSessions.CLOSED);
        } else {
          chosen.write(command);
        }
      } catch (MemcachedException noConnection) {
        return failedFuture(noConnection);
      }
      return mayTimeOut ? inTime(latch, command, chosen) : latch.released.thenApply(yes -> command);
    }
  }
}
