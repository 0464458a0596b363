package io.keyjournal.sink.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.sink.store.Samples.Row;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DumpReaderTest {
  private static final long NOW = 1_800_000_000_000L;
  private static final String CLEAN = "add a 9 0 2\r\nhi\r\nadd b 0 1900000000 0\r\n\r\n";

  private static List<Row> read(byte[] dump) throws IOException {
    DumpReader reader = new DumpReader(new ByteArrayInputStream(dump), "dump", NOW);
    List<Row> rows = new ArrayList<>();
    while (reader.next()) {
      rows.add(Row.of(reader.entry()));
    }
    return rows;
  }

  private static List<Row> read(String dump) throws IOException {
    return read(dump.getBytes(ISO_8859_1));
  }

  static Stream<String> asPeopleSaveIt() {
    return Stream.of(
        CLEAN,
        CLEAN.replace("\r\n", "\n"),
        CLEAN.replace("\r\n", "\r\r\n"),
        CLEAN.replace("\r\n", " \t \r\n"),
        CLEAN.replace("hi\r\n", "hi\n").replace(" 0\r\n", " 0\n"),
        CLEAN.substring(0, CLEAN.length() - 2),
        CLEAN.replace("add", "set").replace(" 2\r", " 2 noreply\r"),
        CLEAN.replace("add a 9", "  add  a  9").replace(" 2\r", " 2 \r"),
        CLEAN.replace("hi\r\n", "hi\r\n\r\n# a note\n") + "\n\nquit\r\n",
        "\u00EF\u00BB\u00BF" + CLEAN,
        "Dumping memcache contents\n  Number of buckets: 1\n  Number of items  : 2\n"
            + "Dumping bucket 1 - 2 total items\n"
            + CLEAN);
  }

  @ParameterizedTest
  @MethodSource
  void asPeopleSaveIt(String dump) throws IOException {
    assertThat(read(dump))
        .containsExactly(
            Row.item("a", "hi", 9, Long.MAX_VALUE), Row.item("b", "", 0, 1_900_000_000_000L));
  }

  @ParameterizedTest
  @CsvSource({"60, 1800000060000", "2592000, 1802592000000", "2592001, 2592001000", "-1, 0"})
  void readsAnExpiryAsMemcachedWould(int expiry, long deadline) throws IOException {
    assertThat(read("add k 0 " + expiry + " 0\r\n\r\n").get(0).expiresAt()).isEqualTo(deadline);
  }

  static Stream<Arguments> refusesByLineAndCause() {
    return Stream.of(
        arguments(CLEAN + "add c 0 0 9\r\nsecret", "line 5: the file is cut short"),
        arguments(CLEAN + "add c 0", "line 5: the file is cut short"),
        arguments("add c 0 0 3\r\n\n\n\n\r\nsecret\r\n", "line 6: expected 'add KEY"),
        arguments("add c 0 0 8\nsecret\n\n" + CLEAN, "line 1: the value does not have"),
        arguments("add c 0 0 8\nsecret\n\n", "line 1: the value does not have"),
        arguments("add c 0 0 3\r\nsecret\r\n", "line 1: the value does not have"),
        arguments("add c 0 0 8 \nsecret \n  \n", "line 1: the value does not have"),
        arguments("add c 0 0 7\r\nsecret\r\n", "line 1: the value does not have"),
        arguments("add secret key 0 0 1\r\nx\r\n", "line 1: expected"),
        arguments("add " + "k".repeat(251) + " 0 0 0\r\n\r\n", "longer than 250"),
        arguments("add c 4294967296 0 0\r\n\r\n", "32 bits"),
        arguments("add c 0 4294967296 0\r\n\r\n", "expiry"),
        arguments("add c 0 0 99999999999\r\n", "64 MiB"),
        arguments("#" + "secret".repeat(100_000), "line 1: expected"),
        arguments("\u00FF\u00FEa\0d\0d\0", "UTF-16"),
        arguments("\u001F\u008B\b", ".gz"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource
  void refusesByLineAndCause(String dump, String cause) {
    assertThatThrownBy(() -> read(dump))
        .isInstanceOf(KeyJournalException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  static Stream<Arguments> seeds() {
    return Stream.concat(asPeopleSaveIt(), refusesByLineAndCause().map(a -> (String) a.get()[0]))
        .filter(dump -> dump.length() < 1000)
        .map(dump -> arguments((Object) dump.getBytes(ISO_8859_1)));
  }

  /**
   * Runs on its seeds; with {@code JAZZER_FUZZ=1} and {@code -Djazzer.hooks=true} it looks for
   * more.
   */
  @MethodSource("seeds")
  @FuzzTest(maxDuration = "30s")
  void anyBytesGiveItemsThatAreInThemOrAClearRefusal(byte[] dump) throws IOException {
    try {
      String text = new String(dump, ISO_8859_1);
      for (Row row : read(dump)) {
        assertThat(row.key()).doesNotContain(" ", "\r", "\n");
        assertThat(text).contains(" " + row.key() + " ", "\n" + row.value());
      }
    } catch (KeyJournalException refusal) {
      assertThat(refusal).hasMessageMatching("dump, line \\d+: .+");
    }
  }
}
