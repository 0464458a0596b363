package io.keyjournal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Something that names a key: as text if its bytes are UTF-8, and otherwise in Base64. */
public interface Keyed {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @Nullable String key();

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @Nullable String keyBase64();

  default Key toKey() {
    String text = key();
    String base64 = keyBase64();
    if (text != null && base64 == null) {
      Key key = Key.of(text);
      // Half of a surrogate pair would be encoded as a question mark.
      if (!new String(key.bytes(), UTF_8).equals(text)) {
        throw new BadInputException("'key' is not Unicode text: use 'keyBase64'");
      }
      return key;
    }
    if (base64 != null && text == null) {
      return Key.wrap(decode("keyBase64", base64));
    }
    throw new BadInputException("give either 'key' or 'keyBase64'");
  }

  /** The value for the {@code key} field. */
  static @Nullable String text(Key key) {
    return key.text().orElse(null);
  }

  /** The value for the {@code keyBase64} field. */
  static @Nullable String base64(Key key) {
    return key.text().isPresent() ? null : Base64.getEncoder().encodeToString(key.bytes());
  }

  /** Reads a field in either alphabet of Base64. */
  static byte[] decode(String field, String base64) {
    try {
      return Base64.getDecoder().decode(base64.replace('-', '+').replace('_', '/'));
    } catch (IllegalArgumentException e) {
      throw new BadInputException("'" + field + "' is not Base64", e);
    }
  }
}
