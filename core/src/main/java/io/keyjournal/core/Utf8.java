package io.keyjournal.core;

/** Finds the characters in bytes that need not be UTF-8. */
final class Utf8 {
  private Utf8() {}

  /** The length of the well-formed character that starts here, or 1 for a stray byte. */
  static int width(byte[] bytes, int at) {
    int lead = bytes[at] & 0xFF;
    if (lead < 0xC2 || lead > 0xF4) {
      return 1;
    }
    int width = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (at + width > bytes.length) {
      return 1;
    }
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    int second = bytes[at + 1] & 0xFF;
    if (second < low || second > high) {
      return 1;
    }
    for (int i = 2; i < width; i++) {
      if ((bytes[at + i] & 0xC0) != 0x80) {
        return 1;
      }
    }
    return width;
  }
}
