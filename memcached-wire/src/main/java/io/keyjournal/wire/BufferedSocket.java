package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * The buffered bytes of one connection. It waits only for input, and keeps sending meanwhile, so
 * neither side can block the other however large their messages are.
 */
final class BufferedSocket implements AutoCloseable {
  private static final int MAX_LINE = 8192;
  private static final int MAX_READ = 256 * 1024;
  private static final int MAX_IDLE_BUFFER = 32 * 1024;
  private static final long GATHER_NANOS = 200_000;

  private final Server server;
  private Transport transport;
  private final long timeoutMillis;
  private final RequestBuffer out = new RequestBuffer();
  private final ReplyLine line = new ReplyLine();
  private byte[] in = new byte[2 * MAX_LINE];
  private int position;
  private int limit;
  private boolean streaming;
  private long receivedAt;

  BufferedSocket(Server server, Transport transport, Duration timeout) {
    this.server = server;
    this.transport = transport;
    timeoutMillis = timeout.toMillis();
  }

  Server server() {
    return server;
  }

  /** Closes our socket, and goes on with another's. What is unsent stays. */
  void takeSocketOf(BufferedSocket other) {
    close();
    transport = other.transport;
  }

  RequestBuffer out() {
    return out;
  }

  void send() throws IOException {
    out.sendTo(transport);
  }

  /** Sends a command, and returns the first line of its reply. */
  ReplyLine ask(String command) throws IOException {
    out.line(command);
    return readLine();
  }

  /**
   * Says whether much more input is on its way. If so, a short sleep gathers it: waking for each of
   * memcached's small writes costs both sides more than the work itself.
   */
  void expectStream(boolean expected) {
    streaming = expected;
  }

  /** When the latest bytes were read, in Unix milliseconds. */
  long receivedAt() {
    return receivedAt;
  }

  /** The next line, which is valid until the next read. */
  ReplyLine readLine() throws IOException {
    position = pointAtLine() + 1;
    return line;
  }

  /** The next line, which is left to be read again. */
  ReplyLine peekLine() throws IOException {
    pointAtLine();
    return line;
  }

  private int pointAtLine() throws IOException {
    int end = lineEnd();
    while (end < 0) {
      fill();
      end = lineEnd();
    }
    line.set(in, position, end);
    return end;
  }

  /** Whether a whole line is there to read, or comes within the time. */
  boolean awaitLine(long millis) throws IOException {
    while (lineEnd() < 0) {
      if (!fill(millis)) {
        return false;
      }
    }
    return true;
  }

  private int lineEnd() throws ProtocolException {
    int end = ReplyLine.endOf(in, position, limit);
    if (end - position > MAX_LINE) {
      throw new ProtocolException("its reply has a line of over " + MAX_LINE + " bytes");
    }
    return end == limit ? -1 : end;
  }

  /** Reads a value and the line end after it, and returns its offset in {@link #buffer}. */
  int readValue(int length) throws IOException {
    int offset = take(length + 2);
    if (in[position - 2] != '\r' || in[position - 1] != '\n') {
      throw new ProtocolException("a value is not as long as it said");
    }
    return offset;
  }

  /** Reads so many bytes, which are valid until the next read. */
  ByteBuffer readBytes(int length) throws IOException {
    int offset = take(length);
    return ByteBuffer.wrap(in, offset, length).slice();
  }

  private int take(int length) throws IOException {
    while (limit - position < length) {
      fill();
    }
    position += length;
    return position - length;
  }

  /** Reads every whole line that has come, and at least one. Valid until the next read. */
  ByteBuffer readLines() throws IOException {
    pointAtLine();
    int start = position;
    position = limit;
    while (in[position - 1] != '\n') {
      position--;
    }
    return ByteBuffer.wrap(in, start, position - start);
  }

  byte[] buffer() {
    return in;
  }

  private void fill() throws IOException {
    if (!fill(timeoutMillis)) {
      throw new SocketTimeoutException("no answer within " + timeoutMillis + " ms");
    }
  }

  private boolean fill(long millis) throws IOException {
    makeSpace();
    long idleSince = System.nanoTime();
    boolean gather = streaming;
    while (true) {
      if (out.sendTo(transport)) {
        idleSince = System.nanoTime();
      }
      if (gather) {
        gather = false;
        if (receive()) {
          return true;
        }
        LockSupport.parkNanos(GATHER_NANOS);
      }
      if (receive()) {
        return true;
      }
      long left = millis - (System.nanoTime() - idleSince) / 1_000_000;
      if (left <= 0) {
        return false;
      }
      transport.await(left);
    }
  }

  private boolean receive() throws IOException {
    ByteBuffer free = ByteBuffer.wrap(in, limit, Math.min(in.length - limit, MAX_READ));
    transport.read(free);
    if (free.position() == limit) {
      return false;
    }
    limit = free.position();
    receivedAt = System.currentTimeMillis();
    return true;
  }

  /** Grows only as bytes really come, so a length that a reply merely claims costs nothing. */
  private void makeSpace() {
    boolean wasFull = limit == in.length;
    if (position > 0) {
      System.arraycopy(in, position, in, 0, limit - position);
      limit -= position;
      position = 0;
    }
    if (limit == in.length || (wasFull && in.length < MAX_READ)) {
      in = Arrays.copyOf(in, in.length + Math.min(in.length, 64 << 20));
    }
  }

  /** Gives back the buffers that large values have grown, if they are empty. */
  void shrink() {
    out.shrinkIfOver(MAX_IDLE_BUFFER);
    if (position == limit && in.length > MAX_IDLE_BUFFER) {
      in = new byte[2 * MAX_LINE];
      position = 0;
      limit = 0;
      line.set(in, 0, 0);
    }
  }

  /** Closes the connection, whose place in the protocol is now unknown, and words the failure. */
  UnavailableException failed(IOException cause) {
    close();
    return failure(server, cause);
  }

  static UnavailableException failure(Server server, IOException cause) {
    String problem = cause instanceof ProtocolException ? " misbehaves: " : " is unreachable: ";
    return new UnavailableException(
        "memcached at " + server + problem + Causes.describe(cause), cause);
  }

  @Override
  public void close() {
    try {
      transport.close();
    } catch (IOException ignored) {
      // Every request that mattered has been answered or has failed by now.
    }
  }
}
