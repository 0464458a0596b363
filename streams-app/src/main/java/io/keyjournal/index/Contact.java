package io.keyjournal.index;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation's connection to one server, opened at first use. After a failure the server counts
 * as unreachable, and the operation goes on without it. For one thread at a time.
 */
public final class Contact implements AutoCloseable {
  private final Server server;
  private final ConnectionSettings settings;
  private @Nullable Connection connection;
  private @Nullable Unreachable failure;

  public Contact(Server server, ConnectionSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  public Server server() {
    return server;
  }

  /** Queues requests and waits for their handlers, which must not call Kafka. */
  public void use(Consumer<Connection> requests) {
    attempt(
        () -> {
          if (connection == null) {
            connection = Connection.open(server, settings);
          }
          requests.accept(connection);
          connection.await();
        });
  }

  /** Runs other work with the server, such as a crawl. */
  public void attempt(Runnable work) {
    try {
      if (failure == null) {
        work.run();
      }
    } catch (UnavailableException e) {
      failure = new Unreachable(server, String.valueOf(e.getMessage()));
    }
  }

  public Optional<Unreachable> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
    }
  }
}
