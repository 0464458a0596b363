package io.keyjournal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.embedded.LocalMemcached;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Long mixed pipelines, quiet stores among them, answer as a map would. */
class PipelineModelTest {
  private final Map<Key, Item> model = new HashMap<>();
  private final List<Outcome> expectedOutcomes = new ArrayList<>();
  private final List<Item> expectedItems = new ArrayList<>();

  @Property(seed = "20270101", tries = 4, shrinking = ShrinkingMode.OFF)
  void everyRequestGetsItsOwnAnswer(@ForAll long seed) {
    model.clear();
    expectedOutcomes.clear();
    expectedItems.clear();
    Random random = new Random(seed);
    List<Key> keys = new ArrayList<>();
    for (int i = 0; i < 4000; i++) {
      keys.add(i % 10 == 0 ? Key.wrap(bytes(random, 1 + random.nextInt(186))) : Key.of("k" + i));
    }
    Answers answers = new Answers();
    try (LocalMemcached memcached = LocalMemcached.start("-m", "512");
        Connection connection = Connection.open(memcached.server(), ConnectionSettings.DEFAULT)) {
      for (int i = 0; i < 30_000; i++) {
        step(connection, keys.get(random.nextInt(keys.size())), random, answers);
      }
      connection.await();
    }

    assertThat(answers.outcomes).isEqualTo(expectedOutcomes);
    assertThat(answers.items).hasSameSizeAs(expectedItems);
    for (int i = 0; i < expectedItems.size(); i++) {
      assertThat(answers.items.get(i).flags()).isEqualTo(expectedItems.get(i).flags());
      assertThat(answers.items.get(i).value()).isEqualTo(expectedItems.get(i).value());
    }
  }

  private void step(Connection connection, Key key, Random random, Answers answers) {
    Item item = Item.of(key, random.nextInt(), Deadline.NEVER, bytes(random, random.nextInt(300)));
    switch (random.nextInt(10)) {
      case 0 -> {
        connection.set(item, answers);
        model.put(key, item);
        expectedOutcomes.add(Outcome.DONE);
      }
      case 1, 2 -> {
        connection.delete(key, answers);
        expectedOutcomes.add(model.remove(key) == null ? Outcome.ABSENT : Outcome.DONE);
      }
      case 3 -> {
        connection.fetch(key, answers);
        if (model.containsKey(key)) {
          expectedItems.add(model.get(key));
        }
      }
      default -> {
        connection.add(item, answers);
        expectedOutcomes.add(model.putIfAbsent(key, item) == null ? Outcome.DONE : Outcome.PRESENT);
        if (random.nextInt(1000) == 0) {
          connection.await();
        }
      }
    }
  }

  private static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
