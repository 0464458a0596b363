package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/**
 * The item by which PHP keeps other requests out of a session. It often has no expiry, so a copy
 * that outlived its request would lock that user out for good. Nothing restores, mirrors or guards
 * it.
 */
public final class SessionLock {
  private static final byte[] PREFIX = "memc.sess.key.lock.".getBytes(US_ASCII);

  private SessionLock() {}

  public static boolean isKey(byte[] key) {
    return key.length > PREFIX.length
        && Arrays.equals(key, 0, PREFIX.length, PREFIX, 0, PREFIX.length);
  }
}
