package io.keyjournal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Writes and reads the records of this package. */
public final class ApiJson {

  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .addModule(textTypes())
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private static final Pattern RFC_3339 =
      Pattern.compile(
          "(?i)\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|(?!-00:00)[+-]\\d\\d:\\d\\d)");

  private ApiJson() {}

  /** The types that are written as their text. */
  private static SimpleModule textTypes() {
    SimpleModule module = new SimpleModule();
    bindText(module, Server.class, Server::parse);
    bindText(module, Glob.class, Glob::parse);
    bindText(module, SnapshotId.class, SnapshotId::new);
    return module
        .addSerializer(Instant.class, ToStringSerializer.instance)
        .addDeserializer(Instant.class, new TimeDeserializer());
  }

  private static <T> void bindText(SimpleModule module, Class<T> type, Function<String, T> parser) {
    module.addSerializer(type, ToStringSerializer.instance);
    module.addDeserializer(
        type,
        new JsonDeserializer<>() {
          @Override
          public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
            return parser.apply(context.readValue(json, String.class));
          }
        });
  }

  /** Reads times strictly. Jackson would take a number or nothing at all, and so widen a purge. */
  private static final class TimeDeserializer extends JsonDeserializer<Instant> {
    @Override
    public Instant deserialize(JsonParser json, DeserializationContext context) throws IOException {
      return time(json.getText())
          .orElseThrow(() -> MismatchedInputException.from(json, Instant.class, "not a time"));
    }
  }

  /** Reads a time as RFC 3339 has it; empty if the text is anything else. */
  public static Optional<Instant> time(String text) {
    try {
      return RFC_3339.matcher(text).matches()
          ? Optional.of(OffsetDateTime.parse(text.replace(' ', 'T')).toInstant())
          : Optional.empty();
    } catch (DateTimeException noSuchDay) {
      return Optional.empty();
    }
  }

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
