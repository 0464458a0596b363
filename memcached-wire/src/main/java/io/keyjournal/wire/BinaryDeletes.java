package io.keyjournal.wire;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Deletes the keys that no text command can spell, over a socket that is opened when needed. */
final class BinaryDeletes {
  /** Less than the shortest idle timeout that a server can have. */
  private static final long KEPT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Server server;
  private final ConnectionSettings settings;
  private @Nullable Wire wire;
  private long usedAt;

  BinaryDeletes(Server server, ConnectionSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  Outcome delete(Key key, long cas) throws IOException {
    if (wire == null || System.nanoTime() - usedAt > KEPT_NANOS) {
      close();
      wire = new Wire(server, Link.connect(server, settings), settings.timeout());
    }
    usedAt = System.nanoTime();
    return BinaryProtocol.delete(wire, key, cas);
  }

  void close() {
    if (wire != null) {
      wire.close();
    }
  }
}
