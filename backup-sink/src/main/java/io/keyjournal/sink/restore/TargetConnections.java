package io.keyjournal.sink.restore;

import io.keyjournal.core.Server;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ServerPool;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One thread's connections to the servers that a restore writes to. */
final class TargetConnections implements AutoCloseable {
  private static final int MAX_QUEUED_BYTES = 2 << 20;

  /** About what a request and its handler take, beside the key and the value. */
  private static final int REQUEST_BYTES = 200;

  private final ServerPool pool;
  private @Nullable Server lastUsed;
  private boolean usesSeveral;
  private long queuedBytes;

  TargetConnections(ServerPool targets) {
    pool = targets.fork();
  }

  /** Does nothing if the server has failed. */
  void use(Server server, Consumer<Connection> action) {
    usesSeveral |= lastUsed != null && !lastUsed.equals(server);
    lastUsed = server;
    pool.queue(server, action);
  }

  /** Each connection bounds only its own buffers, and a rehash has one for every target. */
  void queued(SnapshotEntry entry) {
    queuedBytes += REQUEST_BYTES + entry.keyLength() + entry.valueLength();
    if (queuedBytes > MAX_QUEUED_BYTES && usesSeveral) {
      await();
    }
  }

  /** Returns once every request has been answered. */
  void await() {
    queuedBytes = 0;
    pool.await();
  }

  /** Awaits the answers even after a failure elsewhere, since what was added must be known. */
  @Override
  public void close() {
    try (pool) {
      await();
    }
  }
}
