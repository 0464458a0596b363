package io.keyjournal.wire;

import io.keyjournal.core.Key;
import java.util.Base64;

/** How a key can be spelled in a text command, so that it can never be read as more than a key. */
public enum KeyForm {
  PLAIN,
  /** For meta commands only. */
  BASE64,
  /** Only the binary protocol reaches it. */
  NONE;

  /** Base64 of anything longer passes the limit of 250 characters. */
  private static final int MAX_BASE64_BYTES = 186;

  public static KeyForm of(Key key) {
    for (byte next : key.bytes()) {
      // The protocol frowns on all control bytes, but servers stumble only on these.
      if (next <= ' ' && (next == ' ' || next == '\n' || next == '\r' || next == 0)) {
        return key.length() <= MAX_BASE64_BYTES ? BASE64 : NONE;
      }
    }
    return PLAIN;
  }

  byte[] spell(Key key) {
    return this == BASE64 ? Base64.getEncoder().encode(key.bytes()) : key.bytes();
  }
}
