package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.operation.BadInputException;
import java.util.List;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource({
    "session:*, session:, true",
    "session:*, xsession:1, false",
    "session, session:1, false",
    "cl?, clé, true",
    "cl??, clé, false",
    "*??, €, false",
    "a\\*b, a*b, true",
    "a\\*b, axb, false",
    "a.b, axb, false",
    "[ab], a, false",
    "a\\\\, a\\, true",
  })
  void matchesTheWholeKey(String glob, String key, boolean matches) {
    assertThat(Glob.parse(glob).matches(Key.of(key))).isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "session:*, session:*, true",
    "session:*, session:?, true",
    "session:?, session:*, false",
    "session:?*, session:*, false",
    "session:*, sess*, false",
    "*:cart, session:*:cart, true",
    "a\\*b*, a\\*bc*, true",
    "a\\*, a*, false",
  })
  void coversAnotherOnlyIfItMatchesAllOfItsKeys(String wide, String narrow, boolean covers) {
    assertThat(Glob.parse(wide).covers(Glob.parse(narrow))).isEqualTo(covers);
  }

  @Property(seed = "1", tries = 5000)
  void agreesWithARegularExpression(
      @ForAll @Chars({'a', 'é', '€', '*', '?'}) @StringLength(min = 1, max = 6) String glob,
      @ForAll @Chars({'a', 'é', '€'}) @StringLength(min = 1, max = 6) String key) {
    boolean expected = Pattern.matches(glob.replace("?", ".").replace("*", ".*"), key);
    assertThat(Glob.parse(glob).matches(Key.of(key))).isEqualTo(expected);
    if (expected) {
      assertThat(key).startsWith(new String(Glob.parse(glob).prefix(), UTF_8));
    }
  }

  @Property(seed = "2")
  void aQuotedKeyMatchesOnlyItself(
      @ForAll @Chars({'a', '\\', '*', '?', '$'}) @StringLength(min = 1, max = 3) String key,
      @ForAll @Chars({'a', '\\', '*', '?', '$'}) @StringLength(min = 1, max = 3) String other) {
    Glob glob = Glob.parse(Glob.quote(key));
    assertThat(glob.matches(Key.of(key))).isTrue();
    assertThat(glob.matches(Key.of(other))).isEqualTo(key.equals(other));
  }

  @Test
  void aGlobThatWouldMakeABacktrackerRunForEverIsAnswered() {
    assertThat(Glob.parse("*a".repeat(120) + "b").matches(Key.of("a".repeat(250)))).isFalse();
  }

  @Test
  void aByteThatIsNotUtf8IsOneCharacter() {
    assertThat(Glob.parse("a??").matches(new byte[] {'a', (byte) 0xE2, (byte) 0x82})).isTrue();
  }

  @Test
  void refusesWhatIsNoGlob() {
    for (String bad : List.of("", "a\\", "a".repeat(1001))) {
      assertThatThrownBy(() -> Glob.parse(bad))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("glob");
    }
  }

  @Test
  void anExclusionBeatsAMatch() {
    KeyFilter filter = KeyFilter.parse(List.of(), List.of("tmp:*"));
    assertThat(filter.matches(Key.of("a"))).isTrue();
    assertThat(filter.matches(Key.of("tmp:a"))).isFalse();
  }
}
