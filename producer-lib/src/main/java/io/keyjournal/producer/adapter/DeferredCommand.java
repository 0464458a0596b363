package io.keyjournal.producer.adapter;

import com.google.code.yanf4j.core.Session;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.impl.ClosedMemcachedTCPSession;
import net.rubyeye.xmemcached.impl.MemcachedHandler;
import net.rubyeye.xmemcached.impl.MemcachedTCPSession;
import org.jspecify.annotations.Nullable;

/**
 * What the client gets in place of a mutation's command. It has no key, so {@link Locator} sends it
 * nowhere; when the client then waits for it, the real work runs, on the app's thread and with the
 * app's timeout.
 */
final class DeferredCommand extends Command {

  /** Our part of a cache call, which fails as any cache call may. */
  @FunctionalInterface
  interface Work {
    @Nullable Object within(long timeoutMillis)
        throws MemcachedException, TimeoutException, InterruptedException;
  }

  DeferredCommand(Work work) {
    ioBuffer = MemcachedHandler.EMPTY_BUF;
    latch =
        new CountDownLatch(1) {
          @Override
          public boolean await(long timeout, TimeUnit unit) {
            setResult(run(work, unit.toMillis(timeout)));
            return true;
          }
        };
  }

  /**
   * Runs work inside one of Xmemcached's callbacks. They declare no exceptions, but the client's
   * methods around them declare all three, so a failure passes through as it is.
   */
  static @Nullable Object run(Work work, long timeoutMillis) {
    try {
      return work.within(timeoutMillis);
    } catch (MemcachedException | TimeoutException | InterruptedException e) {
      throw DeferredCommand.<RuntimeException>undeclared(e);
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <E extends Exception> E undeclared(Exception failure) throws E {
    throw (E) failure;
  }

  static MemcachedException asMemcachedException(Throwable failure) {
    return failure instanceof MemcachedException known ? known : new MemcachedException(failure);
  }

  @Override
  public void encode() {
    throw neverSent();
  }

  @Override
  public boolean decode(MemcachedTCPSession session, ByteBuffer buffer) {
    throw neverSent();
  }

  private static IllegalStateException neverSent() {
    return new IllegalStateException("a journaled client's session locator has been replaced");
  }

  /** The app's own locator for every key, and a connection to nowhere for a deferred command. */
  record Locator(MemcachedSessionLocator locator, Consumer<Collection<Session>> beforeUsing)
      implements MemcachedSessionLocator {
    private static final Session NOWHERE =
        new ClosedMemcachedTCPSession(null) {
          private final AtomicInteger noTimeouts = new AtomicInteger();

          @Override
          public boolean isClosed() {
            return false;
          }

          @Override
          public Object getAttribute(String name) {
            return noTimeouts;
          }
        };

    @Override
    public Session getSessionByKey(@Nullable String key) {
      return key == null ? NOWHERE : locator.getSessionByKey(key);
    }

    @Override
    public void updateSessions(Collection<Session> sessions) {
      beforeUsing.accept(sessions);
      locator.updateSessions(sessions);
    }

    @Override
    public void setFailureMode(boolean failureMode) {
      locator.setFailureMode(failureMode);
    }
  }
}
