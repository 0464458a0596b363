package io.keyjournal.http;

import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.operation.Causes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Reads one request's body and writes its answer, with no thread waiting for the client. What it
 * holds meanwhile is charged to a budget. One thread at a time uses it.
 */
final class HttpExchange {
  /** A body or an answer up to this size is not charged: the limit on connections bounds those. */
  static final int SMALL_BYTES = 16 << 10;

  static final int MAX_BODY_BYTES = 8 << 20;

  private final Request request;
  private final Response response;
  private final Callback callback;
  private final ClientConnections connections;
  private final Connection connection;
  private final AtomicLong freeBytes;
  private final IntConsumer answered;
  private long charged;
  private byte[] body = new byte[0];
  private int received;
  private boolean overBudget;

  /**
   * Nothing is read yet.
   *
   * @param freeBytes the budget, which other exchanges share
   * @param answered hears the answer's status
   */
  HttpExchange(
      Request request,
      Response response,
      Callback callback,
      ClientConnections connections,
      AtomicLong freeBytes,
      IntConsumer answered) {
    this.request = request;
    this.response = response;
    this.callback = callback;
    this.connections = connections;
    this.freeBytes = freeBytes;
    this.answered = answered;
    connection = request.getConnectionMetaData().getConnection();
    // Jetty asks only if it waits for us and not for the client, and a scan may take minutes.
    request.addIdleTimeoutListener(timeout -> false);
  }

  static ProblemException busy(String what) {
    return new ProblemException(503, "the node has too many " + what + ": try again in a moment");
  }

  /** Hands on the whole body, or else answers by itself. */
  void readBody(int limit, Consumer<byte[]> then) {
    if (!request.getMethod().equals("POST")) {
      handOn(then);
    } else if (request.getLength() > limit) {
      refuse(tooLarge(limit));
    } else {
      readOn(limit, then);
    }
  }

  private void readOn(int limit, Consumer<byte[]> then) {
    for (Content.Chunk chunk = request.read(); chunk != null; chunk = request.read()) {
      if (Content.Chunk.isFailure(chunk)) {
        String cause = Causes.describe(chunk.getFailure());
        refuse(new ProblemException(400, "the body did not arrive whole: " + cause));
        return;
      }
      boolean fits = chunk.remaining() <= limit - received;
      if (fits) {
        append(chunk.getByteBuffer());
      }
      chunk.release();
      if (!fits) {
        refuse(tooLarge(limit));
        return;
      }
      if (chunk.isLast()) {
        handOn(then);
        return;
      }
    }
    request.demand(() -> readOn(limit, then));
  }

  /**
   * Charges what has come, not what was announced, which costs a sender nothing. Past the budget
   * the rest is read and dropped, as most clients see no answer before they have sent it all.
   */
  private void append(ByteBuffer bytes) {
    int size = received + bytes.remaining();
    if (size > body.length && !overBudget) {
      long most = request.getLength() < 0 ? MAX_BODY_BYTES : request.getLength();
      int capacity = (int) Math.max(size, Math.min(most, 2L * body.length));
      overBudget = !charge(capacity) && size > SMALL_BYTES;
      body = overBudget ? new byte[0] : Arrays.copyOf(body, capacity);
    }
    if (!overBudget) {
      bytes.get(body, received, bytes.remaining());
    }
    received = size;
  }

  private void handOn(Consumer<byte[]> then) {
    if (overBudget) {
      refuse(busy("large requests"));
      return;
    }
    byte[] whole = body.length == received ? body : Arrays.copyOf(body, received);
    body = new byte[0];
    connections.stopWaiting(connection);
    then.accept(whole);
  }

  /** Holds so many bytes from now on; or, if the budget lacks them, none. */
  private boolean charge(int bytes) {
    long wanted = bytes > SMALL_BYTES ? bytes : 0;
    long more = wanted - charged;
    if (more == 0) {
      return true;
    }
    boolean granted = freeBytes.addAndGet(-more) >= 0 || more < 0;
    if (!granted) {
      freeBytes.addAndGet(wanted);
    }
    charged = granted ? wanted : 0;
    return granted;
  }

  private static ProblemException tooLarge(int limit) {
    String most = limit < 1 << 20 ? (limit >> 10) + " KiB" : (limit >> 20) + " MiB";
    return new ProblemException(413, "a body may have at most " + most);
  }

  void refuse(RuntimeException failure) {
    send(ProblemException.of(failure).response());
  }

  /** Sends the answer of a request that may be repeated, or a 503 if there is no room for it. */
  void sendIfRoom(ApiResponse reply) {
    send(charge(reply.body().length) ? reply : busy("large answers under way").response());
  }

  void send(ApiResponse reply) {
    answered.accept(reply.status());
    HttpFields.Mutable headers = response.getHeaders();
    if (reply.status() == 401) {
      headers.put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
    } else if (reply.status() == 503) {
      headers.put(HttpHeader.RETRY_AFTER, "1");
    } else if (reply.location() != null) {
      headers.put(HttpHeader.LOCATION, reply.location());
    }
    headers.put(HttpHeader.CONTENT_TYPE, reply.contentType());
    headers.put(HttpHeader.CONTENT_LENGTH, reply.body().length);
    response.setStatus(reply.status());
    connections.awaitClient(connection);
    Runnable sent =
        () -> {
          charge(0);
          connections.awaitClient(connection);
        };
    response.write(true, ByteBuffer.wrap(reply.body()), Callback.from(sent, callback));
  }
}
