package io.keyjournal.wire;

import io.keyjournal.schemas.Key;
import java.util.Base64;

/** How a key can be spelled in a text command, so that it can never be read as more than a key. */
enum KeyForm {
  PLAIN,
  /** For meta commands only. */
  BASE64,
  /** Only the binary protocol reaches it. */
  NONE;

  /** Base64 of anything longer passes the limit of 250 characters. */
  private static final int MAX_BASE64_BYTES = 186;

  static KeyForm of(Key key) {
    KeyForm form = PLAIN;
    for (byte next : key.bytes()) {
      if ((next >= 0 && next <= ' ') || next == 0x7f) {
        if (key.length() <= MAX_BASE64_BYTES) {
          return BASE64;
        }
        // The protocol frowns on all control bytes, but servers stumble only on these.
        if (next == ' ' || next == '\n' || next == '\r' || next == 0) {
          form = NONE;
        }
      }
    }
    return form;
  }

  byte[] spell(Key key) {
    return this == BASE64 ? Base64.getEncoder().encode(key.bytes()) : key.bytes();
  }
}
