package io.keyjournal.index.store;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The form of the index's records between nodes, and of a partition's history in the store. */
public final class IndexJson {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .addMixIn(Key.class, KeyAsBytes.class)
          .addMixIn(Glob.class, GlobAsText.class)
          .build();

  private IndexJson() {}

  public static byte[] write(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T read(byte[] json, Class<T> type) throws IOException {
    return read(json, MAPPER.constructType(type));
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // Jackson checks the type.
  public static <T> T read(byte[] json, JavaType type) throws IOException {
    T value = MAPPER.readValue(json, type);
    if (value == null) {
      throw new IOException("no value");
    }
    return value;
  }

  /** Jackson lends these annotations to the methods of the same signature. */
  abstract static class KeyAsBytes {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Key wrap(byte[] bytes) {
      return Key.wrap(bytes);
    }

    @JsonValue
    abstract byte[] bytes();
  }

  abstract static class GlobAsText {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Glob parse(String text) {
      return Glob.parse(text);
    }

    @JsonValue
    @Override
    public abstract String toString();
  }
}
