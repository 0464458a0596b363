package io.keyjournal.index.store;

import static io.keyjournal.index.store.Driver.A;
import static io.keyjournal.index.store.Driver.B;
import static io.keyjournal.index.store.Driver.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Observation;
import io.keyjournal.schemas.Purged;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ErasureTest {
  private final Driver driver = new Driver(1);
  private long offset;

  @AfterEach
  void stop() {
    driver.close();
  }

  private void apply(Event event) {
    driver.apply(event);
    offset++;
  }

  private void set(String key, String server) {
    apply(Command.set(Key.of(key), server, Deadline.NEVER, 1, START, "shop"));
  }

  private void purged(String glob, String server, long before, String upTo) {
    apply(
        new Purged(
            "job",
            server,
            KeyFilter.of(glob),
            0,
            before,
            Key.of(upTo),
            List.of(),
            START + 10,
            IndexSources.PURGE));
  }

  private List<String> listed() {
    return driver.entries().stream()
        .map(e -> e.key() + (e.server().equals(A) ? " A" : " B"))
        .toList();
  }

  @Test
  void takesItsRangeOnItsServerButNothingWrittenSinceWhateverTheClocksSay() {
    List.of("a:1", "a:2", "a:3", "a:4", "a:5", "a").forEach(key -> set(key, A));
    set("a:1", B);
    long began = offset;
    set("a:2", A);
    purged("a:*", Driver.ALIAS_OF_A, began, "a:3");
    purged("a:*", A, began, "a:4");
    set("a:3", A);

    List<String> left = List.of("a A", "a:1 B", "a:2 A", "a:3 A", "a:5 A");
    assertThat(listed()).isEqualTo(left);
    assertThat(driver.partition().copies(Key.of("a:4"))).isEmpty();
    driver.sweep();
    assertThat(listed()).isEqualTo(left);
    assertThat(driver.summary().erasures()).isEmpty();
  }

  @Test
  void whatItTookIsNeitherLostNorSeenAgainNorRevivedByAnotherServersCopy() {
    List.of("wiped", "seen", "copied").forEach(key -> set(key, A));
    purged("*", A, offset, "z");

    Run run = new Run(1, 1);
    apply(
        new Observation.Seen(
            Key.of("seen"), A, Deadline.NEVER, 1, run, 5, START + 5, IndexSources.RECONCILE));

    set("copied", B);
    apply(new Marker.Wipe(A, LossCause.RESTART, run, START + 20, "test"));

    assertThat(listed()).containsExactly("copied B");
    assertThat(driver.partition().history().losses()).isEmpty();
  }

  @Test
  void aPurgesMarkerDoesNotHideLaterLosses() {
    set("spared", A);
    apply(new Marker.Purge("job", KeyFilter.ALL, START + 10, IndexSources.PURGE));
    apply(new Marker.Wipe(A, LossCause.RESTART, new Run(1, 1), START + 20, "test"));

    assertThat(driver.entries()).extracting(IndexEntry::state).containsExactly(State.LOST);
  }

  @Test
  void stillHoldsOnceTheJournalHasMorePartitions() {
    List<Key> keys = IntStream.range(0, 20).mapToObj(i -> Key.of("k" + i)).sorted().toList();
    Key stays =
        keys.stream().filter(key -> Journal.partitionOf(key, 2) == 0).findFirst().orElseThrow();
    Key moved =
        keys.stream()
            .filter(key -> Journal.partitionOf(key, 2) == 1)
            .max(Key::compareTo)
            .orElseThrow();
    try (Driver grown = new Driver(2)) {
      grown.apply(Command.set(stays, A, Deadline.NEVER, 1, START, "shop"));
      assertThat(grown.entries()).hasSize(1);

      grown.apply(
          new Purged("job", A, KeyFilter.ALL, 0, 1, moved, List.of(stays, moved), START, "test"));

      assertThat(grown.entries()).isEmpty();
    }
  }

  @Test
  void onlyAFewArePendingAndTheyAreSaved() {
    for (int i = 0; i < 30; i++) {
      set("k" + i, A);
    }
    for (int i = 1; i < 30; i++) {
      purged("k" + i, A, offset, "z");
    }

    assertThat(listed()).containsExactly("k0 A");
    assertThat(driver.summary().erasures())
        .hasSize(8)
        .last()
        .isEqualTo(
            new Erasure(
                KeyFilter.of("k29"), State.LIVE, offset - 1, Map.of(A, Key.of("z")), START + 10));
  }
}
