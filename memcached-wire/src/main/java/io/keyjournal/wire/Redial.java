package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to one server for a follower, which must not pay a dead server's timeout on
 * every batch: once an attempt to connect has failed, further ones run in the background.
 */
public final class Redial implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final Server server;
  private final ConnectionSettings settings;
  private @Nullable Connection connection;
  private @Nullable RuntimeException failure;
  private boolean dialing;
  private long failedAt;
  private boolean closed;

  public Redial(Server server, ConnectionSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  /**
   * The open connection, for one thread at a time. It may be to a later run than the last one was.
   *
   * @throws UnavailableException at once, while the server is known to be down
   */
  public synchronized Connection connection() {
    if (connection != null && connection.isOpen()) {
      return connection;
    }
    if (failure == null) {
      try {
        connection = Connection.open(server, settings);
        return connection;
      } catch (UnavailableException e) {
        failed(e);
        throw e;
      }
    }
    if (!dialing && System.nanoTime() - failedAt > PAUSE.toNanos()) {
      dialing = true;
      Threads.start("redial " + server, this::dial);
    }
    throw failure;
  }

  private void dial() {
    try {
      connected(Connection.open(server, settings));
    } catch (RuntimeException e) {
      failed(e);
    }
  }

  private synchronized void connected(Connection opened) {
    dialing = false;
    failure = null;
    connection = opened;
    if (closed) {
      opened.close();
    }
  }

  private synchronized void failed(RuntimeException cause) {
    dialing = false;
    failure = cause;
    failedAt = System.nanoTime();
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (connection != null) {
      connection.close();
    }
  }
}
