package io.keyjournal.journal.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

/** Which keys a gap says that it may concern, and what waits for what. */
class OutboxTest {
  private static Outbox full(KeyFilter guarded) {
    Outbox outbox = new Outbox(1, "shop", guarded, InstantSource.system());
    outbox.post(delete("first"));
    return outbox;
  }

  private static Event delete(String key) {
    return Command.delete(Key.of(key), "a:1", 0, "shop");
  }

  private static List<Event> deliver(Outbox outbox, Lane lane) throws InterruptedException {
    outbox.wakeSender(lane);
    List<Event> batch = outbox.take(lane);
    outbox.acknowledge(lane, batch.size());
    return batch;
  }

  private static List<KeyFilter> keysOfGaps(Outbox outbox) throws InterruptedException {
    return Stream.concat(
            deliver(outbox, outbox.plain).stream(), deliver(outbox, outbox.guarded).stream())
        .filter(Marker.Gap.class::isInstance)
        .map(gap -> ((Marker.Gap) gap).keys())
        .toList();
  }

  private static KeyFilter keysOfGap(Outbox outbox) throws InterruptedException {
    List<KeyFilter> gaps = keysOfGaps(outbox);
    assertThat(gaps).hasSize(1);
    return gaps.get(0);
  }

  private static Outbox guardingSessions() {
    return new Outbox(100, "shop", KeyFilter.of("session:*"), InstantSource.system());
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
        assertThat(outbox.allDeliveredWithin(Duration.ZERO).join()).isFalse();
      }
    }

    List<KeyFilter> gaps = keysOfGaps(outbox);
    assertThat(keys).allMatch(key -> gaps.stream().anyMatch(gap -> gap.matches(Key.of(key))));
    assertThat(gaps).hasSizeBetween(1, 2).allMatch(gap -> gap.match().size() <= 64);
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

    assertThat(keysOfGaps(outbox))
        .containsExactly(
            KeyFilter.parse(List.of("*"), List.of("session:*")), KeyFilter.of("session:*"));
  }

  @Test
  void guardedKeysWaitNeitherForOtherKeysNorForTheirGap() throws InterruptedException {
    Outbox outbox = guardingSessions();
    for (int i = 0; i < 200; i++) {
      outbox.post(delete("page:" + i));
    }
    assertThat(outbox.owesMarker()).isFalse();
    assertThat(outbox.isStalledFor(Duration.ZERO)).isFalse();

    outbox.post(delete("session:1"));
    CompletableFuture<Boolean> first = outbox.guardedDeliveredWithin(Duration.ofMinutes(1));
    outbox.post(delete("session:2"));
    CompletableFuture<Boolean> second = outbox.guardedDeliveredWithin(Duration.ofMinutes(1));

    assertThat(deliver(outbox, outbox.guarded)).hasSize(2);
    assertThat(first).isCompletedWithValue(true);
    assertThat(second).isCompletedWithValue(true);
  }

  @Test
  void aFlushKeepsItsPlaceInBothLanes() throws InterruptedException {
    Outbox outbox = guardingSessions();
    Event flush = new Marker.Flush("a:1", 0, 0, "shop");
    List.of(delete("page:1"), delete("session:1"), flush, delete("session:2"), delete("page:2"))
        .forEach(outbox::post);

    assertThat(deliver(outbox, outbox.plain)).containsExactly(delete("page:1"));
    assertThat(deliver(outbox, outbox.guarded)).containsExactly(delete("session:1"));
    assertThat(deliver(outbox, outbox.guarded)).isEmpty();
    assertThat(outbox.owesMarker()).isTrue();
    assertThat(deliver(outbox, outbox.plain)).containsExactly(flush, delete("page:2"));
    assertThat(outbox.owesMarker()).isFalse();
    assertThat(deliver(outbox, outbox.guarded)).containsExactly(delete("session:2"));
  }

  @Test
  void aDeleteIsDueAtOnceButAStreamOfThemIsBatched() throws InterruptedException {
    Outbox outbox = guardingSessions();
    long idleUntilLater = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    outbox.post(Command.set(Key.of("page"), "a:1", Deadline.NEVER, 1, 0, "shop"));
    assertThat(outbox.plain.nanosUntilDue(idleUntilLater)).isPositive();
    outbox.post(delete("page"));
    assertThat(outbox.plain.nanosUntilDue(idleUntilLater)).isNotPositive();

    long start = System.nanoTime();
    for (int batch = 0; batch < 6; batch++) {
      outbox.post(delete("page"));
      outbox.acknowledge(outbox.plain, outbox.take(outbox.plain).size());
    }
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(50));
  }
}
