package io.keyjournal.index.entry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.provider.MethodSource;

class CursorTest {

  @Property(seed = "3", tries = 200)
  void comesBackWholeOrIsRefused(@ForAll @Size(min = 1, max = 250) byte[] key) {
    Cursor place = new Cursor(Key.wrap(key), "[::1]:11211");
    String cursor = place.write();

    assertThat(cursor).matches("[\\w-]+");
    assertThat(Cursor.read(cursor)).isEqualTo(place);
    assertThatThrownBy(() -> Cursor.read(cursor.substring(0, cursor.length() - 1)))
        .isInstanceOf(BadInputException.class);
  }

  static Stream<byte[]> anyText() {
    return Stream.of("", "AQ", "AQAA", "Af8", "%%", new Cursor(Key.of("k"), "a:1").write())
        .map(text -> text.getBytes(ISO_8859_1));
  }

  @MethodSource
  @FuzzTest(maxDuration = "20s")
  void anyText(byte[] input) {
    if (input == null) {
      return;
    }
    String encoded = Base64.getUrlEncoder().withoutPadding().encodeToString(input);
    for (String text : List.of(new String(input, ISO_8859_1), encoded)) {
      try {
        assertThat(Cursor.read(text).write()).isEqualTo(text);
      } catch (BadInputException refused) {
        assertThat(refused.getMessage()).contains("cursor");
      }
    }
  }
}
