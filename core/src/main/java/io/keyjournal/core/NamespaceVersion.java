package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.operation.BadInputException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * The item that holds a namespace's version, which is part of the key of each of its items.
 *
 * <p>A version is random, and whoever finds none adds a new one. So a bump is a delete, and a lost
 * version revives nothing. Only putting an old one back could, which is why nothing may.
 */
public final class NamespaceVersion {
  private static final int MAX_NAME_BYTES = 64;

  /** Unchanged by URL-encoding, so a client that sanitises its keys uses the same one. */
  private static final String PREFIX = "keyjournal.ns1.";

  private static final String XMEMCACHED_PREFIX = "namespace:";
  private static final int LONGEST_VALUE = 24;
  private static final Pattern NAME = Pattern.compile("[^\\p{Z}\\p{C}:]+");

  /** Xmemcached starts from {@code System.nanoTime()}; an increment may pad it with spaces. */
  private static final Pattern XMEMCACHED_VALUE = Pattern.compile("-?\\d{6,20} *");

  private static final SecureRandom RANDOM = new SecureRandom();

  private NamespaceVersion() {}

  /** The key of a namespace's version. To bump the namespace, delete it from every server. */
  public static Key keyOf(String name) {
    byte[] bytes = name.getBytes(UTF_8);
    if (bytes.length > MAX_NAME_BYTES || !NAME.matcher(name).matches()) {
      throw new BadInputException(
          "a namespace's name has 1 to %d bytes, and no colon, space or control character"
              .formatted(MAX_NAME_BYTES));
    }
    StringBuilder key = new StringBuilder(PREFIX);
    for (byte next : bytes) {
      if (next > 0 && (Character.isLetterOrDigit(next) || next == '.' || next == '-')) {
        key.append((char) next);
      } else {
        key.append('_').append(HexFormat.of().toHexDigits(next));
      }
    }
    return Key.of(key.toString());
  }

  /** A version that has not been used before: 16 hexadecimal digits. */
  public static String draw() {
    return HexFormat.of().toHexDigits(RANDOM.nextLong());
  }

  /** Whether a key alone shows that it holds a version, ours or Xmemcached's. */
  public static boolean isKey(byte[] key) {
    String text = new String(key, ISO_8859_1);
    return text.contains(PREFIX) || text.startsWith(XMEMCACHED_PREFIX);
  }

  /**
   * Whether an item is a version, ours or Xmemcached's, under any prefix that a client's key
   * provider may have added.
   */
  public static boolean is(byte[] key, byte[] buffer, int offset, int length) {
    if (length > LONGEST_VALUE) {
      return false;
    }
    String text = new String(key, ISO_8859_1);
    return text.contains(PREFIX)
        || (text.contains(XMEMCACHED_PREFIX)
            && XMEMCACHED_VALUE.matcher(new String(buffer, offset, length, ISO_8859_1)).matches());
  }
}
