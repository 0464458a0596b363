package io.keyjournal.journal.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

/** Which keys a gap says that it may concern. */
class OutboxTest {
  private static Outbox full(KeyFilter guarded) {
    Outbox outbox = new Outbox(1, "shop", guarded);
    outbox.post(delete("first"));
    return outbox;
  }

  private static Event delete(String key) {
    return Command.delete(Key.of(key), "a:1", 0, "shop");
  }

  private static KeyFilter keysOfGap(Outbox outbox) throws InterruptedException {
    assertThat(outbox.deliveredWithin(Duration.ZERO).join()).isFalse();
    List<Event> events = outbox.take();
    assertThat(events).hasSize(2);
    return ((Marker.Gap) events.get(1)).keys();
  }

  @Property(seed = "1", tries = 100)
  void itMatchesEveryDroppedKey(
      @ForAll @Size(min = 1, max = 300)
          List<@Chars({'a', 'b', 'c', 'é', '*', '\\'}) @StringLength(min = 1, max = 40) String>
              keys)
      throws InterruptedException {
    Outbox outbox = full(KeyFilter.of("a*b"));
    for (String key : keys) {
      outbox.post(delete(key));
      if (key.endsWith("c")) {
        assertThat(outbox.deliveredWithin(Duration.ZERO).join()).isFalse();
      }
    }

    KeyFilter gap = keysOfGap(outbox);
    assertThat(keys).allMatch(key -> gap.matches(Key.of(key)));
    assertThat(gap.match()).hasSizeLessThanOrEqualTo(64);
  }

  @Test
  void anAppThatGuardsNothingCastsNoDoubtOnKeysUnlikeItsOwn() throws InterruptedException {
    Outbox outbox = full(KeyFilter.NONE);
    for (int i = 0; i < 10_000; i++) {
      outbox.post(delete("Shop." + i));
      outbox.post(delete("search:" + i));
    }

    assertThat(keysOfGap(outbox).matches(Key.of("session:1"))).isFalse();
  }

  @Test
  void anAppThatDroppedNoGuardedKeySaysSo() throws InterruptedException {
    Outbox outbox = full(KeyFilter.of("*:session"));
    outbox.post(delete("user:1"));

    assertThat(keysOfGap(outbox).matches(Key.of("user:1:session"))).isFalse();
  }

  @Test
  void aDroppedFlushMayConcernAnyKey() throws InterruptedException {
    Outbox outbox = full(KeyFilter.of("session:*"));
    outbox.post(delete("page"));
    outbox.post(new Marker.Flush("a:1", 0, 0, "shop"));
    outbox.post(delete("page"));

    assertThat(keysOfGap(outbox)).isEqualTo(KeyFilter.ALL);
  }
}
