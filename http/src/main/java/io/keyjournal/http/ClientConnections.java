package io.keyjournal.http;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.io.Connection;

/**
 * Bounds how many connections are open, and how long a client may take over its part. At the limit
 * it is the slowest that is closed: refusing the newest would shut out probes and repairs.
 */
final class ClientConnections implements Connection.Listener {
  private static final Duration SLOWEST_TRANSFER = Duration.ofMinutes(1);

  private final int limit;
  private final InstantSource clock;
  private final AtomicInteger open = new AtomicInteger();

  /** Those on which it is the client's turn to send or to read, oldest first. */
  private final Map<Connection, Instant> waitingSince = new LinkedHashMap<>();

  ClientConnections(int limit, InstantSource clock) {
    this.limit = limit;
    this.clock = clock;
  }

  @Override
  public void onOpened(Connection connection) {
    awaitClient(connection);
    if (open.incrementAndGet() > limit) {
      closeOldestBefore(Instant.MAX);
    }
  }

  @Override
  public void onClosed(Connection connection) {
    open.decrementAndGet();
    stopWaiting(connection);
  }

  synchronized void awaitClient(Connection connection) {
    waitingSince.remove(connection);
    if (connection.getEndPoint().isOpen()) {
      waitingSince.put(connection, clock.instant());
    }
  }

  synchronized void stopWaiting(Connection connection) {
    waitingSince.remove(connection);
  }

  void closeSlowOnes() {
    Instant limit = clock.instant().minus(SLOWEST_TRANSFER);
    while (closeOldestBefore(limit)) {}
  }

  private boolean closeOldestBefore(Instant time) {
    Connection oldest;
    synchronized (this) {
      Map.Entry<Connection, Instant> first =
          waitingSince.entrySet().stream().findFirst().orElse(null);
      if (first == null || !first.getValue().isBefore(time)) {
        return false;
      }
      oldest = first.getKey();
      waitingSince.remove(oldest);
    }
    oldest.getEndPoint().close();
    return true;
  }
}
