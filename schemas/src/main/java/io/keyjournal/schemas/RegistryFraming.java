package io.keyjournal.schemas;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Confluent's framing: a zero byte, the schema's id in four bytes, and then Avro. Thread-safe. */
final class RegistryFraming {
  static final int HEADER_LENGTH = 5;

  private static final int MAX_REMEMBERED = 10_000;
  private static final Duration ASK_AGAIN = Duration.ofSeconds(1);

  private final SchemaRegistry registry;
  private final Map<Integer, Optional<Schema>> writers = new ConcurrentHashMap<>();
  private final Map<Integer, Long> unknownSince = new ConcurrentHashMap<>();
  private volatile byte @Nullable [] header;

  RegistryFraming(SchemaRegistry registry) {
    this.registry = registry;
  }

  static boolean frames(byte[] data) {
    return data.length > HEADER_LENGTH && data[0] == 0;
  }

  /** What our records start with. Only the first call asks the registry. */
  byte[] header() {
    byte[] known = header;
    if (known == null) {
      int id = registry.idOf(EventCodec.SCHEMA);
      writers.put(id, Optional.of(EventCodec.SCHEMA));
      known = ByteBuffer.allocate(HEADER_LENGTH).put((byte) 0).putInt(id).array();
      header = known;
    }
    return known;
  }

  @SuppressWarnings("ReferenceEquality") // The same schema is remembered as the same object.
  Event read(byte[] data) throws IOException {
    int id = ByteBuffer.wrap(data).getInt(1);
    Schema writer =
        writerOf(id).orElseThrow(() -> new IOException("no Avro schema has the id " + id));
    return writer == EventCodec.SCHEMA
        ? new EventReader(data, HEADER_LENGTH).read()
        : new EventReader(translate(data, writer), 0).read();
  }

  private Optional<Schema> writerOf(int id) {
    Optional<Schema> known = writers.get(id);
    if (known != null) {
      return known;
    }
    Long askedAt = unknownSince.get(id);
    if (askedAt == null || System.nanoTime() - askedAt > ASK_AGAIN.toNanos()) {
      Optional<String> text = registry.schemaOf(id);
      if (text.isPresent()) {
        Optional<Schema> found = parse(text.get());
        remember(writers, id, found);
        return found;
      }
      remember(unknownSince, id, System.nanoTime());
    }
    // A registry that lags or has lost its data must not make gaps of events that we can read.
    return Optional.of(EventCodec.SCHEMA);
  }

  private static <T> void remember(Map<Integer, T> byId, int id, T fact) {
    if (byId.size() < MAX_REMEMBERED || byId.containsKey(id)) {
      byId.put(id, fact);
    }
  }

  private static Optional<Schema> parse(String text) {
    try {
      Schema schema = new Schema.Parser().parse(text);

      return Optional.of(EventCodec.isOurs(schema) ? EventCodec.SCHEMA : schema);
    } catch (AvroRuntimeException notAvro) {
      return Optional.empty();
    }
  }

  /** Rewrites a record of another version of the schema, by Avro's rules of resolution. */
  private static byte[] translate(byte[] data, Schema writer) throws IOException {
    Object event =
        new GenericDatumReader<>(writer, EventCodec.SCHEMA)
            .read(
                null,
                DecoderFactory.get()
                    .binaryDecoder(data, HEADER_LENGTH, data.length - HEADER_LENGTH, null));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new GenericDatumWriter<>(EventCodec.SCHEMA)
        .write(event, EncoderFactory.get().directBinaryEncoder(out, null));
    return out.toByteArray();
  }
}
