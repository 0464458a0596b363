package io.keyjournal.schemas.event;

import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.Causes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into journal records and back, in Avro's single-object encoding, whose fingerprint
 * is the format's version. Thread-safe.
 */
public final class EventCodec {
  public static final Schema SCHEMA = schema();

  private static final byte[] HEADER =
      ByteBuffer.allocate(10)
          .order(ByteOrder.LITTLE_ENDIAN)
          .put((byte) 0xC3)
          .put((byte) 1)
          .putLong(SchemaNormalization.parsingFingerprint64(SCHEMA))
          .array();

  private static Schema schema() {
    try (InputStream in = EventCodec.class.getResourceAsStream("event-v1.avsc")) {
      return new Schema.Parser().parse(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] encode(Event event) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(128);
    out.writeBytes(HEADER);
    try {
      EventWriter.write(event, EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  /**
   * Reads a record's value.
   *
   * @throws UnreadableEventException if it is not an event
   */
  public Event decode(byte @Nullable [] data) {
    if (data == null
        || data.length < HEADER.length
        || !Arrays.equals(data, 0, HEADER.length, HEADER, 0, HEADER.length)) {
      throw new UnreadableEventException("not written with a known event schema", null);
    }
    try {
      return new EventReader(data, HEADER.length).read();
    } catch (IOException
        | AvroRuntimeException
        | BadInputException
        | IndexOutOfBoundsException
        | UnsupportedOperationException e) {
      throw new UnreadableEventException(Causes.describe(e), e);
    }
  }
}
