package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.operation.BadInputException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A pattern for a whole key: {@code *} is any run of characters, {@code ?} is one character (or one
 * byte that is not UTF-8), and {@code \} makes the next character literal.
 */
public final class Glob {
  public static final int MAX_LENGTH = 1000;

  private static final int ANY_RUN = 256;
  private static final int ANY_ONE = 257;

  public static final Glob ALL = parse("*");

  private final String text;

  /** Literal bytes as signed values, among the two wildcards. */
  private final int[] steps;

  private final byte[] prefix;

  /** The bytes after the last wildcard. */
  private final byte[] suffix;

  private Glob(String text, int[] steps) {
    this.text = text;
    this.steps = steps;
    int literal = 0;
    while (literal < steps.length && steps[literal] < ANY_RUN) {
      literal++;
    }
    prefix = literals(steps, 0, literal);
    int tail = steps.length;
    while (tail > literal && steps[tail - 1] < ANY_RUN) {
      tail--;
    }
    suffix = literals(steps, tail, steps.length);
  }

  private static byte[] literals(int[] steps, int from, int to) {
    byte[] bytes = new byte[to - from];
    for (int i = from; i < to; i++) {
      bytes[i - from] = (byte) steps[i];
    }
    return bytes;
  }

  public static Glob parse(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length == 0) {
      throw new BadInputException("the glob is empty; * matches every key");
    }
    if (bytes.length > MAX_LENGTH) {
      throw new BadInputException("the glob is longer than " + MAX_LENGTH + " bytes");
    }
    int[] steps = new int[bytes.length];
    int count = 0;
    boolean escaped = false;
    for (byte next : bytes) {
      if (escaped) {
        steps[count++] = next;
        escaped = false;
      } else if (next == '\\') {
        escaped = true;
      } else if (next != '*') {
        steps[count++] = next == '?' ? ANY_ONE : next;
      } else if (count == 0 || steps[count - 1] != ANY_RUN) {
        steps[count++] = ANY_RUN;
      }
    }
    if (escaped) {
      throw new BadInputException(
          "the glob '" + text + "' ends in a backslash; write \\\\ to match one");
    }
    return new Glob(text, Arrays.copyOf(steps, count));
  }

  /** Glob text that matches exactly the given text. */
  public static String quote(String literal) {
    return literal.replaceAll("[*?\\\\]", "\\\\$0");
  }

  /** The bytes that every match starts with. Do not change the array. */
  public byte[] prefix() {
    return prefix;
  }

  /** Whether every key that starts with {@link #prefix} matches. */
  public boolean isPrefixOnly() {
    return steps.length == prefix.length + 1 && steps[prefix.length] == ANY_RUN;
  }

  /** Whether this matches the other's keys, judged by the shortest and the longest of them. */
  public boolean covers(Glob other) {
    return matches(other.example(0)) && matches(other.example(Key.MAX_LENGTH));
  }

  /** A match whose wildcards stand for a byte that is not UTF-8, and so in no glob. */
  private byte[] example(int runLength) {
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    for (int step : steps) {
      for (int i = step == ANY_RUN ? runLength : 1; i > 0; i--) {
        key.write(step < ANY_RUN ? step : 0xFF);
      }
    }
    return key.toByteArray();
  }

  public boolean matches(Key key) {
    return matches(key.bytes());
  }

  public boolean matches(byte[] key) {
    return key.length >= prefix.length + suffix.length
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)
        && Arrays.equals(key, key.length - suffix.length, key.length, suffix, 0, suffix.length)
        && matchesAfterPrefix(key);
  }

  /** Only the latest {@code *} is ever retried, so the cost is at most key length times glob's. */
  private boolean matchesAfterPrefix(byte[] key) {
    int step = prefix.length;
    int at = prefix.length;
    int retryStep = -1;
    int retryAt = 0;
    while (at < key.length) {
      int wanted = step < steps.length ? steps[step] : Integer.MAX_VALUE;
      if (wanted == key[at]) {
        step++;
        at++;
      } else if (wanted == ANY_ONE) {
        step++;
        at += Utf8.width(key, at);
      } else if (wanted == ANY_RUN) {
        retryStep = ++step;
        retryAt = at;
        if (step == steps.length) {
          return true;
        }
      } else if (retryStep < 0) {
        return false;
      } else {
        step = retryStep;
        retryAt += Utf8.width(key, retryAt);
        at = retryAt;
      }
    }
    return step == steps.length || (step == steps.length - 1 && steps[step] == ANY_RUN);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Glob glob && Arrays.equals(steps, glob.steps);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(steps);
  }

  /** The glob as it was written. */
  @Override
  public String toString() {
    return text;
  }
}
