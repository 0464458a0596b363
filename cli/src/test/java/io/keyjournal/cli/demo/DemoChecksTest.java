package io.keyjournal.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.wire.Item;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DemoChecksTest {
  private static final Key KEY = Key.of("k");
  private static final Deadline DEADLINE = new Deadline(100_000);
  private static final Item WRITTEN = Item.of(KEY, 9, DEADLINE, new byte[] {1});

  static Stream<List<Item>> wrongCaches() {
    return Stream.of(
        List.of(),
        List.of(WRITTEN, WRITTEN),
        List.of(WRITTEN, Item.of(Key.of("ghost"), 9, DEADLINE, new byte[] {1})),
        List.of(Item.of(KEY, 9, DEADLINE, new byte[] {2})),
        List.of(Item.of(KEY, 0, DEADLINE, new byte[] {1})),
        List.of(Item.of(KEY, 9, new Deadline(104_000), new byte[] {1})),
        List.of(Item.of(KEY, 9, Deadline.NEVER, new byte[] {1})));
  }

  @ParameterizedTest
  @MethodSource("wrongCaches")
  void findsEveryKindOfDifference(List<Item> held) {
    assertThatThrownBy(() -> DemoChecks.sameItems(Map.of(KEY, WRITTEN), held))
        .hasMessageContaining("found a difference");
  }

  @Test
  void measuresHowFarADeadlineMoved() {
    List<Item> held = List.of(Item.of(KEY, 9, new Deadline(99_000), new byte[] {1}));
    assertThat(DemoChecks.sameItems(Map.of(KEY, WRITTEN), held)).isEqualTo(1000);
  }
}
