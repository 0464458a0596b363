package io.keyjournal.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.keyjournal.core.operation.BadInputException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.PrimitiveIterator;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any text is refused as a glob, or matches just what a plain matcher does. An input is a glob, a
 * zero byte and a key. {@code JAZZER_FUZZ=1} with {@code -Djazzer.hooks=true} looks for new inputs.
 */
class GlobFuzzTest {
  static Stream<Arguments> seeds() {
    return Stream.of(
            "session:*\0session:42",
            "*a*a*b\0aaaaaab",
            "cl?\\*\0clé*",
            "*??\0€",
            "\\é**?\0é😀",
            "a\\\0a",
            "\0")
        .map(seed -> Arguments.of((Object) seed.getBytes(UTF_8)));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "30s")
  void anyGlobAndKey(byte[] input) {
    String[] parts = new String(input, UTF_8).split("\0", 2);
    String key = parts[parts.length - 1];
    Glob glob;
    try {
      glob = Glob.parse(parts[0]);
    } catch (BadInputException refused) {
      assertThat(refused).hasMessageContaining("glob");
      return;
    }
    assertThat(glob.matches(key.getBytes(UTF_8))).isEqualTo(matchesPlainly(parts[0], key));
    assertAgreesWithItsPrefix(glob, key.getBytes(UTF_8));
    // These bytes need not be UTF-8.
    assertAgreesWithItsPrefix(glob, Arrays.copyOfRange(input, input.length / 2, input.length));
  }

  /** The index scans only the keys that start with the prefix. */
  private static void assertAgreesWithItsPrefix(Glob glob, byte[] key) {
    byte[] prefix = glob.prefix();
    boolean inRange =
        Arrays.equals(prefix, 0, prefix.length, key, 0, Math.min(key.length, prefix.length));
    if (glob.matches(key) != inRange) {
      assertThat(inRange && !glob.isPrefixOnly()).isTrue();
    }
  }

  /** Follows every way of matching at once, as the set of places reached in the key. */
  private static boolean matchesPlainly(String glob, String key) {
    int[] characters = key.codePoints().toArray();
    BitSet reached = new BitSet();
    reached.set(0);
    for (PrimitiveIterator.OfInt steps = glob.codePoints().iterator(); steps.hasNext(); ) {
      int step = steps.nextInt();
      int literal = step == '\\' ? steps.nextInt() : step;
      BitSet next = new BitSet();
      for (int at : reached.stream().toArray()) {
        if (step == '*') {
          next.set(at, characters.length + 1);
        } else if (at < characters.length && (step == '?' || characters[at] == literal)) {
          next.set(at + 1);
        }
      }
      reached = next;
    }
    return reached.get(characters.length);
  }
}
