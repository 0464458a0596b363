package io.keyjournal.api;

import io.keyjournal.core.Key;
import org.jspecify.annotations.Nullable;

/** A key by itself. */
public record KeyName(@Nullable String key, @Nullable String keyBase64) implements Keyed {
  public static KeyName of(Key key) {
    String text = Keyed.text(key);
    return new KeyName(text, text == null ? Keyed.base64(key) : null);
  }
}
