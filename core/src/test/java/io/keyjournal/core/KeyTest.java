package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class KeyTest {
  @Property(seed = "4", tries = 5000)
  void isTextExactlyWhenItsBytesSurviveDecoding(@ForAll @Size(min = 1, max = 4) byte[] bytes) {
    boolean survives = Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8));
    assertThat(Key.wrap(bytes).text().isPresent()).isEqualTo(survives);
  }

  @Test
  void sortsByUnsignedBytes() {
    assertThat(Key.of("z")).isLessThan(Key.of("é"));
  }

  @Test
  void showsNothingThatATerminalWouldObey() {
    assertThat(Key.of("clé\033[2J\n" + (char) 0x202E))
        .hasToString("clé\\x1b[2J\\x0a\\xe2\\x80\\xae");
    assertThat(Key.wrap(new byte[] {'a', (byte) 0x9B})).hasToString("a\\x9b");
  }

  @Test
  void hasAtMost250Bytes() {
    assertThat(Key.of("é".repeat(125)).length()).isEqualTo(250);
    assertThatThrownBy(() -> Key.of("é".repeat(126))).hasMessageContaining("has 252");
    assertThatThrownBy(() -> Key.of("")).hasMessageContaining("has 0");
  }
}
