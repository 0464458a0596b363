package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.UUID;

/**
 * The placeholder that holds a guarded key in memcached while the library fetches its value. It is
 * no app's value: readers take it for a miss, and nothing copies it.
 */
public final class Lease {
  public static final int FLAGS = 0x6B6A_0000;

  private static final String PREFIX = "keyjournal-lease-1:";

  public static final int SIZE = PREFIX.length() + 36;

  private Lease() {}

  /** A value that no other lease has, so that its holder can recognise it. */
  public static byte[] newValue() {
    return (PREFIX + UUID.randomUUID()).getBytes(US_ASCII);
  }

  /** Also true of a lease that an append or a prepend has run into. */
  public static boolean is(int flags, byte[] buffer, int offset, int length) {
    return flags == FLAGS
        && length >= SIZE
        && new String(buffer, offset, length, US_ASCII).contains(PREFIX);
  }
}
