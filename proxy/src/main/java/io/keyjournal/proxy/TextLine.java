package io.keyjournal.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;

/** One line of the text protocol, read by memcached's rules. It is used again for each line. */
final class TextLine {
  /** memcached looks at no more than this at once; only a get has more. */
  private static final int MAX_TOKENS = 23;

  private final byte[] reused = new byte[512];
  private final int[] starts = new int[MAX_TOKENS];
  private final int[] ends = new int[MAX_TOKENS];
  private byte[] bytes = reused;
  private int end;
  private int count;
  private boolean malformed;

  /** The length, with its newline, of the line that starts the buffer; 0 if it has no end yet. */
  static int lengthIn(ByteBuf in, int skipping) {
    int newline = in.indexOf(in.readerIndex() + skipping, in.writerIndex(), (byte) '\n');
    return newline < 0 ? 0 : newline + 1 - in.readerIndex();
  }

  static byte[] bytesOf(String text) {
    return text.getBytes(ISO_8859_1);
  }

  /** Splits the line that starts the buffer, and leaves it there. A zero byte ends it early. */
  void load(ByteBuf in, int length) {
    bytes = length <= reused.length ? reused : new byte[length];
    in.getBytes(in.readerIndex(), bytes, 0, length);
    int limit = length > 2 && bytes[length - 2] == '\r' ? length - 2 : length - 1;
    count = 0;
    malformed = false;
    int at = 0;
    while (at < limit && bytes[at] != 0) {
      int start = at;
      while (at < limit && bytes[at] != ' ' && bytes[at] != 0) {
        at++;
      }
      if (at == start) {
        at++;
      } else if (count < MAX_TOKENS) {
        starts[count] = start;
        ends[count++] = at;
      }
    }
    end = at;
  }

  int count() {
    return count;
  }

  int length(int token) {
    return ends[token] - starts[token];
  }

  /** Where the token starts in the line. */
  int start(int token) {
    return starts[token];
  }

  byte first(int token) {
    return bytes[starts[token]];
  }

  boolean is(int token, String word) {
    return token < count && length(token) == word.length() && startsWith(token, word);
  }

  boolean startsWith(int token, String word) {
    if (token >= count || length(token) < word.length()) {
      return false;
    }
    for (int i = 0; i < word.length(); i++) {
      if (bytes[starts[token] + i] != word.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  boolean is(int token, byte[] other, int from, int to) {
    return Arrays.equals(bytes, starts[token], ends[token], other, from, to);
  }

  /** The first token from this one on that starts with the letter; -1 if there is none. */
  int flag(int from, char letter) {
    for (int token = from; token < count; token++) {
      if (first(token) == letter) {
        return token;
      }
    }
    return -1;
  }

  byte[] copy(int token) {
    return Arrays.copyOfRange(bytes, starts[token], ends[token]);
  }

  /** The line from a token on, even beyond those that are counted. */
  byte[] copyFrom(int token) {
    return Arrays.copyOfRange(bytes, starts[token], end);
  }

  String text(int token) {
    return new String(bytes, starts[token], length(token), ISO_8859_1);
  }

  /** Whether a number that was read from this line was none. */
  boolean isMalformed() {
    return malformed;
  }

  /** A signed number, wrapped to 32 bits. */
  int signed(int token, int skipping) {
    return (int) number(starts[token] + skipping, ends[token], true);
  }

  /** An unsigned number of 64 bits. */
  long unsigned(int token, int skipping) {
    return number(starts[token] + skipping, ends[token], false);
  }

  /** As C reads one: with a sign, white space before it, and anything after more white space. */
  private long number(int from, int to, boolean signed) {
    int at = from;
    while (at < to && isSpace(bytes[at])) {
      at++;
    }
    boolean negative = at < to && bytes[at] == '-';
    if (negative || (at < to && bytes[at] == '+')) {
      at++;
    }
    int digits = at;
    long value = 0;
    for (; at < to && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
      long tens = value * 10;
      long next = tens + (bytes[at] - '0');
      malformed |= value < 0 || value > -1L >>> 3 || tens >>> 1 != value * 5;
      malformed |= Long.compareUnsigned(next, tens) < 0;
      value = next;
    }
    malformed |= at == digits || (at < to && !isSpace(bytes[at]));
    malformed |=
        signed ? value < 0 && !(negative && value == Long.MIN_VALUE) : negative && -value < 0;
    return negative ? -value : value;
  }

  private static boolean isSpace(byte letter) {
    return letter >= '\t' && letter <= '\r';
  }
}
