package io.keyjournal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.Printable;
import java.net.ProtocolException;
import java.util.Arrays;

/** A cursor over one line of a reply, read in place. */
final class Line {
  private static final int MAX_QUOTED = 100;

  private byte[] bytes = {};
  private int start;
  private int at;
  private int end;

  /** Where a byte first is, or {@code to}. */
  static int indexOf(byte[] bytes, char wanted, int from, int to) {
    int at = from;
    while (at < to && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** Points at the bytes before a line feed. */
  void set(byte[] buffer, int from, int lineFeed) {
    bytes = buffer;
    start = from;
    at = from;
    end = lineFeed > from && buffer[lineFeed - 1] == '\r' ? lineFeed - 1 : lineFeed;
  }

  boolean is(String text) {
    return end - start == text.length() && matches(start, text);
  }

  boolean startsWith(String text) {
    return matches(start, text);
  }

  /** Steps over the text, if that is what comes next. */
  boolean skip(String text) {
    boolean found = matches(at, text);
    if (found) {
      at += text.length();
    }
    return found;
  }

  private boolean matches(int from, String text) {
    if (end - from < text.length()) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (bytes[from + i] != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Moves to the start of the next word, if there is one. */
  boolean nextWord() {
    at = indexOf(bytes, ' ', at, end);
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    return at < end;
  }

  /** Takes one character of a word that {@link #nextWord} found. */
  char letter() {
    return (char) bytes[at++];
  }

  /** Takes a decimal number. One of 2^63 or more keeps its 64 bits. */
  long number() throws ProtocolException {
    boolean negative = at < end && bytes[at] == '-';
    int first = negative ? at + 1 : at;
    int next = first;
    long value = 0;
    for (; next < end && bytes[next] != ' '; next++) {
      int digit = bytes[next] - '0';
      if (digit < 0 || digit > 9) {
        throw malformed("a number");
      }
      value = value * 10 + digit;
    }
    if (next == first || next - first > 20) {
      throw malformed("a number");
    }
    at = next;
    return negative ? -value : value;
  }

  /** Takes a key as crawls and logs print it: percent-encoded, byte by byte. */
  Key encodedKey() throws ProtocolException {
    int last = at;
    int length = 0;
    for (; last < end && bytes[last] != ' '; length++) {
      last += bytes[last] == '%' ? 3 : 1;
    }
    if (last > end || length == 0 || length > Key.MAX_LENGTH) {
      throw malformed("a key");
    }
    byte[] key = new byte[length];
    int next = at;
    for (int i = 0; i < length; i++) {
      key[i] = bytes[next++];
      if (key[i] == '%') {
        key[i] = (byte) (hexDigit(next) << 4 | hexDigit(next + 1));
        next += 2;
      }
    }
    at = last;
    return Key.wrap(key);
  }

  private int hexDigit(int index) throws ProtocolException {
    int digit = Character.digit(bytes[index], 16);
    if (digit < 0) {
      throw malformed("a key");
    }
    return digit;
  }

  /** Takes the rest of the line. */
  String rest() {
    String text = new String(bytes, at, end - at, ISO_8859_1);
    at = end;
    return text;
  }

  /** Whether this is one of memcached's complaints, which never hold a key or a value. */
  boolean isError() {
    return startsWith("ERROR") || startsWith("CLIENT_ERROR") || startsWith("SERVER_ERROR");
  }

  /** A complaint, made safe to show. */
  String complaint() {
    return Printable.of(Arrays.copyOfRange(bytes, start, Math.min(end, start + MAX_QUOTED)));
  }

  /** Quotes nothing but a complaint, since a reply out of step may be a key or part of a value. */
  ProtocolException unexpected(String request) {
    return new ProtocolException(
        "it answered " + request + " with " + (isError() ? complaint() : "something unknown"));
  }

  static ProtocolException malformed(String what) {
    return new ProtocolException("its reply has " + what + " that cannot be read");
  }
}
