package io.keyjournal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Requests that the socket has yet to take. */
final class RequestBuffer {
  /** The JDK copies all that it is offered, however little of it the socket takes. */
  private static final int MAX_WRITE = 256 * 1024;

  private static final int FIRST_SIZE = 4096;

  private final byte[] digits = new byte[20];
  private byte[] buffer = new byte[FIRST_SIZE];
  private int start;
  private int end;

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  RequestBuffer put(byte[] bytes) {
    return put(bytes, 0, bytes.length);
  }

  RequestBuffer put(byte[] bytes, int offset, int length) {
    reserve(length);
    System.arraycopy(bytes, offset, buffer, end, length);
    end += length;
    return this;
  }

  RequestBuffer put(char ascii) {
    reserve(1);
    buffer[end++] = (byte) ascii;
    return this;
  }

  RequestBuffer number(long value) {
    if (value < 0) {
      return put('-').number(-value);
    }
    int first = digits.length;
    long rest = value;
    do {
      long tens = rest / 10;
      digits[--first] = (byte) ('0' + rest - tens * 10);
      rest = tens;
    } while (rest > 0);
    return put(digits, first, digits.length - first);
  }

  void line(String text) {
    put(bytes(text)).endLine();
  }

  void endLine() {
    put('\r').put('\n');
  }

  private void reserve(int length) {
    if (buffer.length - end < length) {
      makeRoom(length);
    }
  }

  private void makeRoom(int length) {
    System.arraycopy(buffer, start, buffer, 0, size());
    end -= start;
    start = 0;
    if (end + length > buffer.length / 2) {
      buffer = Arrays.copyOf(buffer, Math.max(2 * buffer.length, end + length + 4096));
    }
  }

  void shrinkIfOver(int most) {
    if (end == 0 && buffer.length > most) {
      buffer = new byte[FIRST_SIZE];
    }
  }

  int size() {
    return end - start;
  }

  /** Writes as much as the socket takes now, and tells whether that was anything. */
  boolean sendTo(Transport transport) throws IOException {
    int before = start;
    ByteBuffer piece;
    do {
      piece = ByteBuffer.wrap(buffer, start, Math.min(size(), MAX_WRITE));
      transport.write(piece);
      start = piece.position();
    } while (!piece.hasRemaining() && size() > 0);
    boolean sent = start > before;
    if (size() == 0) {
      start = 0;
      end = 0;
    }
    return sent;
  }
}
