package io.keyjournal.faults.model;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A value, which tells where it came from: its bytes and flags follow from these two numbers.
 *
 * @param write the id of the set that stored it
 * @param updates how many appends or increments it has had since
 */
public record Version(long write, int updates) {
  /** What every value but a counter starts with, and no log or topic may hold. */
  public static final String CANARY = "private-value-";

  /** What an append adds. */
  public static final String SUFFIX = "\r\nEND\r\n";

  /** Bytes or flags that nobody wrote. */
  public static final Version GARBLED = new Version(-1, 0);

  /** The ids of writes without the library lie below this. */
  public static final long FIRST_OF_APPS = 10_000_000;

  /** Longer than any app's value: the index cannot tell an overwrite that keeps the size. */
  private static final int PLAIN_LENGTH = 5000;

  private static final int MAX_COUNT = 100_000;
  private static final Pattern HEAD = Pattern.compile(CANARY + "(\\d{1,18}):");

  /** Tells which version an item is. */
  public static Version of(String key, byte[] bytes, int flags) {
    String text = new String(bytes, ISO_8859_1);
    Matcher head = HEAD.matcher(text);
    Version claimed = GARBLED;
    if (text.matches("\\d{1,18}")) {
      long count = Long.parseLong(text);
      claimed = new Version(count / MAX_COUNT, (int) (count % MAX_COUNT));
    } else if (head.lookingAt()) {
      long write = Long.parseLong(head.group(1));
      int appended = bytes.length - new Version(write, 0).bytes(key).length;
      claimed = new Version(write, Math.max(0, appended / SUFFIX.length()));
    }
    return Arrays.equals(claimed.bytes(key), bytes) && claimed.flags(key) == flags
        ? claimed
        : GARBLED;
  }

  public long count() {
    return write * MAX_COUNT + updates;
  }

  public byte[] bytes(String key) {
    if (KeyFamily.of(key).isCounter()) {
      return Long.toString(count()).getBytes(ISO_8859_1);
    }
    SplittableRandom random = new SplittableRandom(write);
    byte[] noise =
        new byte
            [(write < FIRST_OF_APPS ? PLAIN_LENGTH : 0)
                + random.nextInt(1 << random.nextInt(4, 13))];
    random.nextBytes(noise);
    return (CANARY + write + ":" + new String(noise, ISO_8859_1) + SUFFIX.repeat(updates))
        .getBytes(ISO_8859_1);
  }

  /** Xmemcached can neither write nor read the top bit, and creates counters without flags. */
  public int flags(String key) {
    KeyFamily family = KeyFamily.of(key);
    int bits = family.isCounter() ? 0 : new SplittableRandom(~write).nextInt();
    return family == KeyFamily.PLAIN ? bits : bits >>> 1;
  }
}
