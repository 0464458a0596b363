package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Makes untrusted text safe to show: what a terminal would obey or hide becomes {@code \xNN}. */
public final class Printable {
  private Printable() {}

  public static String of(String text) {
    return of(text.getBytes(UTF_8));
  }

  public static String of(byte[] bytes) {
    if (isPlain(bytes)) {
      return new String(bytes, ISO_8859_1);
    }
    StringBuilder out = new StringBuilder(bytes.length);
    int at = 0;
    while (at < bytes.length) {
      int width = Utf8.width(bytes, at);
      int character = width == 1 ? bytes[at] : new String(bytes, at, width, UTF_8).codePointAt(0);
      if (character >= 0 && isVisible(character)) {
        out.appendCodePoint(character);
      } else {
        HexFormat.of().withPrefix("\\x").formatHex(out, bytes, at, at + width);
      }
      at += width;
    }
    return out.toString();
  }

  /** Whether the bytes are all ASCII that shows as itself. */
  public static boolean isPlain(byte[] bytes) {
    for (byte next : bytes) {
      if (next < ' ' || next > '~') {
        return false;
      }
    }
    return true;
  }

  public static boolean isVisible(int character) {
    int type = Character.getType(character);
    return type != Character.CONTROL
        && type != Character.FORMAT
        && type != Character.LINE_SEPARATOR
        && type != Character.PARAGRAPH_SEPARATOR;
  }
}
