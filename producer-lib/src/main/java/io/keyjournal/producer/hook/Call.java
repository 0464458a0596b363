package io.keyjournal.producer.hook;

import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.impl.MemcachedHandler;
import net.rubyeye.xmemcached.impl.MemcachedTCPSession;

/**
 * What the client gets in place of a mutation's command. It has no key, so {@link CallLocator}
 * sends it nowhere; when the client then waits for it, the real work runs, on the app's thread and
 * with the app's timeout.
 */
final class Call extends Command {

  Call(Work<?> work) {
    ioBuffer = MemcachedHandler.EMPTY_BUF;
    latch =
        new CountDownLatch(1) {
          @Override
          public boolean await(long timeout, TimeUnit unit) {
            setResult(Work.run(work, unit.toMillis(timeout)));
            return true;
          }
        };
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
}
