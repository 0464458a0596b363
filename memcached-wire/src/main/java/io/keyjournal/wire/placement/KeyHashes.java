package io.keyjournal.wire.placement;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32;

/** The hashes that clients place keys by. Each gives 32 unsigned bits. */
final class KeyHashes {
  private KeyHashes() {}

  static long javaString(byte[] key) {
    return Integer.toUnsignedLong(new String(key, UTF_8).hashCode());
  }

  static long crc32(byte[] key) {
    CRC32 checksum = new CRC32();
    checksum.update(key);
    return checksum.getValue();
  }

  /** Bob Jenkins's hash of that name. */
  static long oneAtATime(byte[] key) {
    int hash = 0;
    for (byte next : key) {
      hash += Byte.toUnsignedInt(next);
      hash += hash << 10;
      hash ^= hash >>> 6;
    }
    hash += hash << 3;
    hash ^= hash >>> 11;
    return Integer.toUnsignedLong(hash + (hash << 15));
  }

  /** The first of {@link #md5Words}. */
  static long md5(byte[] key) {
    return Integer.toUnsignedLong(digest(key).getInt());
  }

  static LongStream md5Words(byte[] key) {
    ByteBuffer digest = digest(key);
    return IntStream.of(0, 4, 8, 12).map(digest::getInt).mapToLong(Integer::toUnsignedLong);
  }

  private static ByteBuffer digest(byte[] key) {
    try {
      return ByteBuffer.wrap(MessageDigest.getInstance("MD5").digest(key))
          .order(ByteOrder.LITTLE_ENDIAN);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JVM has no MD5", e);
    }
  }
}
