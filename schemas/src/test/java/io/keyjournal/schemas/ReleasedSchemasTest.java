package io.keyjournal.schemas;

import static org.apache.avro.SchemaCompatibility.SchemaIncompatibilityType.MISSING_UNION_BRANCH;
import static org.apache.avro.SchemaCompatibility.checkReaderWriterCompatibility;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Apps and services are upgraded at different times, and records last for days. Each release adds
 * its schema to the folder, and no file there ever changes.
 */
class ReleasedSchemasTest {

  static List<File> released() {
    return List.of(new File("src/test/resources/released").listFiles());
  }

  @ParameterizedTest
  @MethodSource("released")
  void eachReadsTheOthersRecords(File file) throws IOException {
    Schema old = new Schema.Parser().parse(file);
    assertThat(
            checkReaderWriterCompatibility(EventCodec.SCHEMA, old)
                .getResult()
                .getIncompatibilities())
        .isEmpty();
    // An old reader lacks only the kinds of event that came later.
    assertThat(
            checkReaderWriterCompatibility(old, EventCodec.SCHEMA)
                .getResult()
                .getIncompatibilities())
        .allMatch(
            found ->
                found.getType() == MISSING_UNION_BRANCH
                    && found.getLocation().matches("/fields/2/type/\\d+"));
  }

  @ParameterizedTest
  @MethodSource("released")
  void theCodecStillKnowsItsFingerprint(File file) throws IOException {
    Schema old = new Schema.Parser().parse(file);
    EventCodec codec = new EventCodec();
    Command event = Command.set(Key.of("k"), "a:1", Deadline.NEVER, 3, 1000, "app");
    BinaryMessageDecoder<GenericRecord> oldReader =
        new BinaryMessageDecoder<>(GenericData.get(), old);

    ByteBuffer oldRecord =
        new BinaryMessageEncoder<GenericRecord>(GenericData.get(), old)
            .encode(oldReader.decode(codec.encode(event)));

    byte[] bytes = new byte[oldRecord.remaining()];
    oldRecord.get(bytes);
    assertThat(codec.decode(bytes)).isEqualTo(event);
  }
}
