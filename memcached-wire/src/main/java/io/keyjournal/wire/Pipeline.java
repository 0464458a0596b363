package io.keyjournal.wire;

import io.keyjournal.core.Run;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps a bounded number of requests in flight, and completes them in order. */
final class Pipeline {
  private static final int MAX_IN_FLIGHT = 16_384;
  private static final int SEND_AT = 1024;
  private static final int SEND_AT_BYTES = 256 * 1024;
  private static final int MAX_UNSENT_BYTES = 1024 * 1024;

  private static final int MAX_RESERVED_BYTES = 1024 * 1024;

  private static final Request FENCE =
      socket -> {
        ReplyLine reply = socket.readLine();
        if (!reply.is("MN")) {
          throw reply.unexpected("a write");
        }
      };

  /** An exchange that waits for its own reply. */
  @FunctionalInterface
  interface Call<T> {
    T on(BufferedSocket socket) throws IOException;
  }

  private final BufferedSocket socket;
  private final Runnable onClose;
  private final Queue<Request> inFlight = new ArrayDeque<>();
  private RateLimit rate = RateLimit.NONE;
  private @Nullable IdleReconnect reconnect;
  private int allowance;
  private int unsent;
  private long reserved;
  private boolean unfenced;
  private boolean completing;
  private boolean closed;

  Pipeline(BufferedSocket socket, Runnable onClose) {
    this.socket = socket;
    this.onClose = onClose;
  }

  /** From now on each batch is answered before the next begins, so that the socket can change. */
  void reconnectWhenIdle(ConnectionSettings settings, ServerStats opened) {
    reconnect = new IdleReconnect(settings, opened);
  }

  void limit(RateLimit limit) {
    if (!limit.equals(rate)) {
      rate = limit;
      allowance = 0;
    }
  }

  /** Waits until the rate limit allows one more request. */
  Pipeline pace() {
    requireOpen();
    if (--allowance < 0 && !completing) {
      // What the last turn allowed must not sit in our buffer while we sleep.
      complete(0, 0);
      allowance = rate.acquire() - 1;
    }
    return this;
  }

  /** Waits until the server can be asked to set so much more memory aside for its replies. */
  void reserve(int bytes) {
    if (reserved + bytes > MAX_RESERVED_BYTES && !completing) {
      complete(0, 0);
    }
    reserved = (inFlight.isEmpty() ? 0 : reserved) + bytes;
  }

  /** Where to write a request that is always answered. */
  RequestBuffer output() {
    fence();
    return socket.out();
  }

  /** Where to write a {@link QuietWriteRequest}. */
  RequestBuffer quietOutput() {
    unfenced = true;
    return socket.out();
  }

  /** Ends a run of quiet requests with one that is always answered. */
  private void fence() {
    if (unfenced) {
      unfenced = false;
      aside("mn", FENCE);
    }
  }

  /** Queues a command of our own, which the rate limit does not count. */
  void aside(String command, Request reply) {
    fence();
    socket.out().line(command);
    inFlight.add(reply);
  }

  /** Queues a request that has been written. */
  void submit(Request request) {
    inFlight.add(request);
    if (completing || (++unsent < SEND_AT && socket.out().size() < SEND_AT_BYTES)) {
      return;
    }
    complete(reconnect == null ? MAX_IN_FLIGHT : 0, MAX_UNSENT_BYTES);
  }

  void await() {
    requireOpen();
    if (completing) {
      throw new IllegalStateException("a handler cannot wait on its own connection");
    }
    complete(0, 0);
    socket.shrink();
  }

  <T> T call(Call<T> call) {
    await();
    return closingOnFailure(
        open -> {
          reconnectIfIdle();
          return call.on(open);
        });
  }

  /** Sends, then completes requests until no more than so many, and so many bytes, are left. */
  private void complete(int requests, int unsentBytes) {
    completing = true;
    try {
      closingOnFailure(open -> exchange(requests, unsentBytes));
    } finally {
      completing = false;
    }
  }

  private Pipeline exchange(int requests, int unsentBytes) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelledException();
    }
    fence();
    if (socket.out().size() > 0) {
      reconnectIfIdle();
    }
    socket.send();
    unsent = 0;
    while (inFlight.size() > requests || socket.out().size() > unsentBytes) {
      if (inFlight.isEmpty()) {
        throw ReplyLine.malformed("an answer before its request");
      }
      socket.expectStream(inFlight.size() > SEND_AT);
      inFlight.remove().complete(socket);
      fence();
    }
    return this;
  }

  private void reconnectIfIdle() throws IOException {
    if (reconnect != null) {
      reconnect.beforeSending();
    }
  }

  private <T> T closingOnFailure(Call<T> work) {
    try {
      return work.on(socket);
    } catch (IOException e) {
      close();
      throw BufferedSocket.failure(socket.server(), e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new UnavailableException(
          "the connection to memcached at " + socket.server() + " has ended");
    }
  }

  boolean isOpen() {
    return !closed;
  }

  void close() {
    closed = true;
    socket.close();
    onClose.run();
  }

  /** A request that has been written out, and knows how to read its reply. */
  interface Request {
    /** Reads the reply, and hands it to whoever asked. */
    void complete(BufferedSocket socket) throws IOException;
  }

  /**
   * Moves to a new socket of the same run, before a server's idle timeout can close the old one.
   */
  private final class IdleReconnect {
    private final ConnectionSettings settings;
    private final Run run;
    private final long keptNanos;
    private long usedAt = System.nanoTime();

    IdleReconnect(ConnectionSettings settings, ServerStats opened) {
      this.settings = settings;
      run = opened.run();
      keptNanos = TimeUnit.SECONDS.toNanos(opened.options().idleSeconds()) / 2;
    }

    /** Every request that was sent earlier must have been answered. */
    void beforeSending() throws IOException {
      if (System.nanoTime() - usedAt > keptNanos) {
        BufferedSocket fresh = Handshake.open(socket.server(), settings);
        // The socket's own buffer holds requests, which must not go to another run.
        socket.takeSocketOf(fresh);
        if (!ServerStats.read(fresh).run().equals(run)) {
          throw new UnavailableException("memcached at " + socket.server() + " has restarted");
        }
      }
      usedAt = System.nanoTime();
    }
  }
}
