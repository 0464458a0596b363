package io.keyjournal.sink.retention;

import static io.keyjournal.sink.store.Samples.A;
import static io.keyjournal.sink.store.Samples.B;
import static io.keyjournal.sink.store.Samples.START;
import static io.keyjournal.sink.store.Samples.full;
import static io.keyjournal.sink.store.Samples.id;
import static io.keyjournal.sink.store.Samples.ids;
import static io.keyjournal.sink.store.Samples.manifest;
import static io.keyjournal.sink.store.Samples.noise;
import static io.keyjournal.sink.store.Samples.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Pool;
import io.keyjournal.core.RetentionPolicy;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Contents;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.Stores;
import io.keyjournal.testkit.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
  private static final Contents NOTHING = new Contents(0, 0, 0, List.of());
  private static final Instant NOW = START.plus(Duration.ofHours(100));

  private static Part part(Server server, long held, boolean cold) {
    return new Part(server, new Run(1, 1), 0, held, cold, false, NOTHING);
  }

  private static Part good(Server server) {
    return part(server, 100, false);
  }

  private static Manifest increment(int number, int parent) {
    return manifest(number, KeyFilter.ALL, Optional.of(id(parent)), List.of(good(A)));
  }

  private static List<SnapshotId> removals(int keepLast, int hours, Manifest... snapshots) {
    RetentionPolicy policy = new RetentionPolicy(keepLast, Duration.ofHours(hours));
    return new RetentionPlan(policy, new Listing(List.of(snapshots), List.of()), Set.of(), NOW)
        .removals();
  }

  @Test
  void keepsWhatEitherRuleKeeps() {
    Manifest[] all = {full(1, good(A)), full(97, good(A)), full(98, good(A)), full(99, good(A))};
    assertThat(removals(2, 0, all)).containsExactly(id(1), id(97));
    assertThat(removals(1, 4, all)).containsExactly(id(1));
    assertThatThrownBy(() -> removals(0, 4, all)).isInstanceOf(BadInputException.class);
  }

  @Test
  void removesWholeChainsFromTheirTips() {
    assertThat(
            removals(
                1,
                0,
                full(1, good(A)),
                increment(2, 1),
                full(3, good(A)),
                increment(4, 3),
                increment(5, 4)))
        .containsExactly(id(2), id(1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void emptySnapshotsPushOutOnlyEachOther(boolean cold) {
    Part empty = part(A, 0, cold);
    assertThat(
            removals(
                2,
                0,
                full(1, good(A)),
                full(2, good(A)),
                full(3, empty),
                full(4, empty),
                full(5, empty)))
        .containsExactly(id(3));
  }

  @Test
  void aSnapshotPushesOutNothingThatItLacks() {
    Manifest narrow = manifest(4, KeyFilter.of("session:*"), Optional.empty(), List.of(good(A)));
    Manifest imported = full(0, new Part(A, Part.UNKNOWN_RUN, 0, 5, false, false, NOTHING));
    assertThat(
            removals(
                1,
                0,
                imported,
                full(1, good(A), good(B)),
                full(2, good(A)),
                full(3, good(A)),
                narrow))
        .containsExactly(id(2));
  }

  @Test
  void hostsThatEachTakeTheirOwnSnapshotsEachKeepTheirCount() {
    Manifest[] all = new Manifest[6];
    Arrays.setAll(all, n -> full(n, good(n % 2 == 0 ? A : B)));
    assertThat(removals(2, 0, all)).containsExactly(id(0), id(1));
  }

  @Property(seed = "4", tries = 300)
  void neverBreaksAChainNorChangesWhatIsRestored(@ForAll long seed) {
    Random random = new Random(seed);
    List<Manifest> all = new ArrayList<>();
    for (int n = 0; n < 20; n++) {
      Optional<SnapshotId> parent =
          n > 0 && random.nextBoolean() ? Optional.of(id(random.nextInt(n))) : Optional.empty();
      List<Part> parts =
          Stream.of(A, B)
              .filter(server -> random.nextInt(4) > 0)
              .map(server -> part(server, random.nextInt(3), random.nextInt(3) == 0))
              .toList();
      all.add(manifest(n, KeyFilter.ALL, parent, parts));
    }
    Map<Server, Manifest> restored = Chain.lastGood(new Listing(all, List.of()));

    for (SnapshotId id : removals(1 + random.nextInt(3), 0, all.toArray(Manifest[]::new))) {
      all.removeIf(snapshot -> snapshot.id().equals(id));
      assertThat(all).noneMatch(snapshot -> snapshot.parent().equals(Optional.of(id)));
    }
    assertThat(Chain.lastGood(new Listing(all, List.of()))).isEqualTo(restored);
  }

  @Test
  void aDamagedSnapshotDoesNotPushOutTheLastIntactOne(@TempDir Path directory) throws IOException {
    try (SnapshotStore store = Stores.open(directory.toString())) {
      take(store, 1, noise(3, 10));
      take(store, 2, noise(3, 10));
      Part newest = take(store, 3, noise(3, 10)).parts().get(0);
      Files.writeString(directory.resolve("s3/" + newest.contents().pieces().get(0).name()), "x");
      Retention retention = new Retention(store, TestClock.stoppedAt(NOW));
      RetentionPolicy one = new RetentionPolicy(1, Duration.ZERO);

      assertThat(
              retention
                  .run(new Retention.Request(new Pool("other"), one, false), Progress.NONE)
                  .removed())
          .isEmpty();
      assertThat(retention.run(new Retention.Request(Pool.DEFAULT, one, true), Progress.NONE))
          .isEqualTo(new Retention.Result(List.of(id(1)), 2, List.of(id(3)), true));
      assertThat(ids(store)).containsExactly("s1", "s2", "s3");
      assertThat(retention.run(new Retention.Request(Pool.DEFAULT, one, false), Progress.NONE))
          .isEqualTo(new Retention.Result(List.of(id(1)), 2, List.of(id(3)), false));
      assertThat(ids(store)).containsExactly("s2", "s3");
    }
  }
}
