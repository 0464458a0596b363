package io.keyjournal.wire;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A server's evictions as they happen, up to a second late, for one thread. The server drops lines
 * in a burst, most of them without a word: {@link #unreported} tells how many.
 */
public final class EvictionWatch implements AutoCloseable {
  private static final int MAX_BATCH = 10_000;

  /**
   * An item that was dropped to make room.
   *
   * @param deadline when it would have expired
   * @param size the length of its value; -1 if the server does not say
   * @param time when we heard of it, in Unix milliseconds
   */
  public record Eviction(Key key, Deadline deadline, int size, long time) {}

  private final BufferedSocket socket;
  private final ServerStats opened;
  private long reported;

  EvictionWatch(BufferedSocket socket) {
    this.socket = socket;
    try {
      opened = ServerStats.read(socket);
      ReplyLine reply = socket.ask("watch evictions");
      if (reply.isError()) {
        String problem = "does not report evictions, as with -W: " + reply.complaint();
        throw new UnsupportedServerException(socket.server(), problem);
      }
      if (!reply.is("OK")) {
        throw new UnsupportedServerException(socket.server(), "takes no more watchers");
      }
    } catch (IOException e) {
      throw socket.failed(e);
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /**
   * Starts watching.
   *
   * @throws UnsupportedServerException if the server does not allow it
   */
  public static EvictionWatch open(Server server, ConnectionSettings settings) {
    return new EvictionWatch(Handshake.open(server, settings));
  }

  /** The server's stats just before the watch began. */
  public ServerStats opened() {
    return opened;
  }

  /**
   * Delivers the evictions that are ready, waiting at most {@code wait} for the first. Silence is
   * no proof that the server is alive.
   *
   * @return how many
   */
  public int poll(Duration wait, Consumer<Eviction> handler) {
    int count = 0;
    try {
      for (int lines = 0;
          lines < MAX_BATCH && socket.awaitLine(lines == 0 ? wait.toMillis() : 0);
          lines++) {
        count += deliver(socket.readLine(), handler) ? 1 : 0;
      }
      return count;
    } catch (IOException e) {
      throw socket.failed(e);
    }
  }

  private boolean deliver(ReplyLine line, Consumer<Eviction> handler) throws ProtocolException {
    Key key = null;
    long ttl = -1;
    long size = -1;
    while (line.nextWord()) {
      if (line.skip("type=eviction key=")) {
        key = line.encodedKey();
      } else if (line.skip("ttl=")) {
        ttl = line.number();
      } else if (line.skip("size=")) {
        size = line.number();
      }
    }
    if (key == null) {
      return false;
    }
    reported++;
    long now = socket.receivedAt();
    handler.accept(new Eviction(key, Deadline.ofRemaining(ttl, now), (int) size, now));
    return true;
  }

  /**
   * How many of the evictions that later stats count have not been delivered. They are lost, unless
   * they happened within the last second or so, or wait for a {@link #poll}.
   */
  public long unreported(ServerStats later) {
    return Math.max(0, later.evictions() - opened.evictions() - reported);
  }

  /** Reads what is waiting first, since closing a backed-up watch can crash a server. */
  @Override
  public void close() {
    try (socket) {
      for (int reads = 0; reads < 100 && socket.awaitLine(5); reads++) {
        socket.readLines();
      }
    } catch (IOException | CancelledException ended) {
      // There is nothing left to spare.
    }
  }
}
