package io.keyjournal.producer.send;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Server;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.command.Command;

/** What we need of Xmemcached's connections. */
public final class Sessions {
  private static final String SERVER = "io.keyjournal.server";

  /** Xmemcached's own count, which its reads keep too. */
  private static final String TIMEOUTS_IN_A_ROW = "ContinuousTimeouts";

  private Sessions() {}

  /** The server at the other end, as events spell it. */
  public static String serverOf(Session session) {
    if (session.getAttribute(SERVER) instanceof String known) {
      return known;
    }
    String name = serverAt(session.getRemoteSocketAddress());
    session.setAttribute(SERVER, name);
    return name;
  }

  static String serverAt(InetSocketAddress remote) {
    // A name outlasts an address, but Xmemcached also turns 127.0.0.1 into "localhost".
    boolean loopback = !remote.isUnresolved() && remote.getAddress().isLoopbackAddress();
    String host = loopback ? remote.getAddress().getHostAddress() : remote.getHostString();
    return new Server(host, remote.getPort()).name();
  }

  /** Waits for a command as Xmemcached does, closing a connection that only ever times out. */
  public static void await(MemcachedClient client, Command command, Session session, long millis)
      throws InterruptedException, TimeoutException {
    if (command.getLatch().await(millis, TimeUnit.MILLISECONDS)) {
      if (session.getAttribute(TIMEOUTS_IN_A_ROW) instanceof AtomicInteger count
          && count.get() > 0) {
        count.set(0);
      }
      return;
    }
    command.cancel();
    session.setAttributeIfAbsent(TIMEOUTS_IN_A_ROW, new AtomicInteger());
    if (session.getAttribute(TIMEOUTS_IN_A_ROW) instanceof AtomicInteger count
        && count.incrementAndGet() > client.getTimeoutExceptionThreshold()) {
      session.close();
    }
    throw new TimeoutException(
        "Timed out(%d milliseconds) waiting for operation while connected to %s"
            .formatted(millis, session));
  }
}
