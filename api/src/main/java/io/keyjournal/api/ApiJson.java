package io.keyjournal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;

/** Writes and reads the records of this package. */
public final class ApiJson {

  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addDeserializer(Instant.class, new Rfc3339()))
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private ApiJson() {}

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String text(Object value) {
    return new String(bytes(value), UTF_8);
  }

  /** Reads what a service wrote. A newer one may have added fields, which are passed over. */
  public static <T> T read(byte[] json, Class<T> type) {
    try {
      return read(
          json, type, MAPPER.reader().without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
    } catch (IOException e) {
      throw new KeyJournalException(
          "the answer is not what keyjournal sends: " + JsonErrors.describe(e), e);
    }
  }

  /** Reads what a caller sent. A misspelt field is refused, as ignoring it could widen a purge. */
  public static <T> T readRequest(byte[] json, Class<T> type) {
    // In an object, "match": "a*" stands for a list of one.
    ObjectReader reader =
        type.isArray()
            ? MAPPER.reader()
            : MAPPER.reader(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY);
    try {
      return read(json, type, reader);
    } catch (IOException e) {
      throw new BadInputException(JsonErrors.describe(e), e);
    }
  }

  private static <T> T read(byte[] json, Class<T> type, ObjectReader reader) throws IOException {
    T value = reader.readValue(json, type);
    if (value == null) {
      throw new BadInputException("the body is null");
    }
    return value;
  }
}
