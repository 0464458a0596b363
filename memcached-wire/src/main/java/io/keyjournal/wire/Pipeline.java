package io.keyjournal.wire;

import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Keeps a bounded number of requests in flight, and completes them in order. */
final class Pipeline {
  private static final int MAX_IN_FLIGHT = 16_384;
  private static final int SEND_AT = 1024;
  private static final int SEND_AT_BYTES = 256 * 1024;
  private static final int MAX_UNSENT_BYTES = 1024 * 1024;

  private static final Request FENCE =
      wire -> {
        Line reply = wire.readLine();
        if (!reply.is("MN")) {
          throw reply.unexpected("a write");
        }
      };

  /** An exchange that waits for its own reply. */
  @FunctionalInterface
  interface Call<T> {
    T on(Wire wire) throws IOException;
  }

  private final Wire wire;
  private final Runnable onClose;
  private final Queue<Request> inFlight = new ArrayDeque<>();
  private RateLimit rate = RateLimit.NONE;
  private @Nullable Renewal renewal;
  private int allowance;
  private int unsent;
  private boolean unfenced;
  private boolean completing;
  private boolean closed;

  Pipeline(Wire wire, Runnable onClose) {
    this.wire = wire;
    this.onClose = onClose;
  }

  /** From now on each batch is answered before the next begins, so that the socket can change. */
  void renewBy(Renewal renewal) {
    this.renewal = renewal;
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

  /** Where to write a request that is always answered. */
  Output output() {
    fence();
    return wire.out();
  }

  /** Where to write a {@link QuietChange}. */
  Output quietOutput() {
    unfenced = true;
    return wire.out();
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
    wire.out().line(command);
    inFlight.add(reply);
  }

  /** Queues a request that has been written. */
  void submit(Request request) {
    inFlight.add(request);
    if (completing || (++unsent < SEND_AT && wire.out().size() < SEND_AT_BYTES)) {
      return;
    }
    complete(renewal == null ? MAX_IN_FLIGHT : 0, MAX_UNSENT_BYTES);
  }

  void await() {
    requireOpen();
    if (completing) {
      throw new IllegalStateException("a handler cannot wait on its own connection");
    }
    complete(0, 0);
    wire.shrink();
  }

  <T> T call(Call<T> call) {
    await();
    return closingOnFailure(
        open -> {
          renewIfIdle();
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
    if (wire.out().size() > 0) {
      renewIfIdle();
    }
    wire.send();
    unsent = 0;
    while (inFlight.size() > requests || wire.out().size() > unsentBytes) {
      if (inFlight.isEmpty()) {
        throw Line.malformed("an answer before its request");
      }
      wire.expectStream(inFlight.size() > SEND_AT);
      inFlight.remove().complete(wire);
      fence();
    }
    return this;
  }

  private void renewIfIdle() throws IOException {
    if (renewal != null) {
      renewal.beforeSending();
    }
  }

  private <T> T closingOnFailure(Call<T> work) {
    try {
      return work.on(wire);
    } catch (IOException e) {
      close();
      throw Wire.failure(wire.server(), e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new UnavailableException(
          "the connection to memcached at " + wire.server() + " has ended");
    }
  }

  boolean isOpen() {
    return !closed;
  }

  void close() {
    closed = true;
    wire.close();
    onClose.run();
  }
}
