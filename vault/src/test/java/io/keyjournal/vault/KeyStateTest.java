package io.keyjournal.vault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Notice;
import io.keyjournal.wire.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Plays one key's story in every order that threads, Kafka and a lagging vault allow. */
class KeyStateTest {
  private static final Key KEY = Key.of("session:1");
  private static final Run RUN = new Run(1, 1);

  private enum Fate {
    ANSWERED,
    REFUSED,
    TIMES_OUT_AND_LANDS,
    APP_DIES_AFTER_IT_LANDS
  }

  /** One server, the journal, and a vault that reads both whenever it gets round to it. */
  private static final class World {
    final Random random;
    final List<List<Runnable>> calls = new ArrayList<>();
    final List<Event> journal = new ArrayList<>();
    final Map<String, Offer> offered = new HashMap<>();
    final KeyState.Offers offers = (key, id) -> Optional.ofNullable(offered.get(id));
    KeyState state = new KeyState(KEY, List.of(), List.of(), offers);
    final Map<String, Offer> untaken = new HashMap<>();
    boolean writersOffer;
    boolean sinkIsAway;
    int applied;
    int issued;
    String written;
    String cached;
    String stored;

    World(long seed) {
      random = new Random(seed);
    }

    /** A null value is a delete. */
    void begin(String value, Fate fate) {
      String id = (sinkIsAway && value != null ? Intent.WRITE_ID_PREFIX : "i-") + ++issued;
      if (writersOffer && value != null) {
        (sinkIsAway ? untaken : offered)
            .put(id, new Offer(id, Item.of(KEY, 0, Deadline.NEVER, value.getBytes(UTF_8)), false));
      }

      Runnable announce = () -> journal.add(new Intent.Announced(id, KEY, "a", 0, "app"));
      Runnable lands = () -> cached = written = value;
      Runnable answer = () -> post(value == null, id, true);
      calls.add(
          new ArrayList<>(
              switch (fate) {
                case ANSWERED -> List.of(announce, lands, answer);
                case REFUSED ->
                    List.<Runnable>of(
                        announce, () -> journal.add(new Intent.Withdrawn(id, KEY, "a", 0, "app")));
                case TIMES_OUT_AND_LANDS ->
                    List.<Runnable>of(
                        announce, () -> post(value == null, id, false), lands, answer);
                case APP_DIES_AFTER_IT_LANDS -> List.of(announce, lands);
              }));
    }

    void post(boolean deletes, String id, boolean certain) {
      journal.add(
          deletes
              ? new Command.Delete(KEY, "a", certain, id, 0, "app")
              : new Command.Set(KEY, "a", Deadline.NEVER, 1, certain, id, 0, "app"));
    }

    void advance(int call) {
      calls.get(call).remove(0).run();
      calls.removeIf(List::isEmpty);
    }

    void applyUpTo(int end) {
      for (; applied < end; applied++) {
        state.apply(journal.get(applied), "a", 0);
      }
      if (state.needsReading()) {
        read();
      }
      reload();
    }

    void read() {
      if (cached == null) {
        state.missed();
        state.fallBack().ifPresent(item -> stored = new String(item.value(), UTF_8));
      } else if (state.found(Item.of(KEY, 0, Deadline.NEVER, cached.getBytes(UTF_8)), RUN)) {
        stored = cached;
      }
    }

    /** Keeps only what a row does. */
    void reload() {
      KeyState loaded = new KeyState(KEY, state.intents.all(), state.copies.all(), offers);
      loaded.state = state.state;
      loaded.server = state.server;
      loaded.deadline = state.deadline;
      loaded.digest = state.digest;
      loaded.retries = state.retries;
      loaded.hold = state.hold;
      loaded.fallback = state.awaitedOffer();
      state = loaded;
    }

    Optional<String> answer() {
      applyUpTo(journal.size());
      boolean serves = state.state == KeyState.State.PROTECTED && state.intents.isEmpty();
      return serves ? Optional.of(stored) : Optional.empty();
    }
  }

  @Property(seed = "6", tries = 3000)
  void servesOnlyWhatWasWrittenLast(@ForAll long seed) {
    World world = new World(seed);
    Random random = world.random;
    for (int turn = 0; turn < 80; turn++) {
      switch (random.nextInt(12)) {
        case 0 -> {
          Fate fate = Fate.values()[random.nextBoolean() ? 0 : random.nextInt(4)];
          world.begin(random.nextInt(3) == 0 ? null : "v" + turn, fate);
        }
        case 1 -> world.cached = null;
        case 2 -> world.journal.add(Command.touch(KEY, "a", Deadline.NEVER, 0, "app"));
        case 3, 4 -> world.applyUpTo(random.nextInt(world.journal.size() + 1));
        case 5, 6 -> world.answer().ifPresent(value -> assertThat(value).isEqualTo(world.written));
        default -> {
          if (world.calls.isEmpty()) {
            world.answer();
            world.state.age(OpenIntents.LIFETIME_MILLIS);
          } else {
            world.advance(random.nextInt(world.calls.size()));
          }
        }
      }
    }
  }

  @Property(seed = "7", tries = 3000)
  void offersNeverUndoALogoutAndKeepEverySetThatOverlapsNoOtherCall(@ForAll long seed) {
    World world = new World(seed);
    world.writersOffer = true;
    Random random = world.random;
    for (int round = 0; round < 8; round++) {
      int overlapping = 1 + random.nextInt(3);
      Fate fate = Fate.ANSWERED;
      for (int call = 0; call < overlapping; call++) {
        boolean deletes = random.nextInt(3) == 0;
        // A delete is acknowledged only once its outcome is journaled.
        fate = Fate.values()[random.nextInt(deletes ? 3 : 4)];
        world.begin(deletes ? null : "v" + round + call, fate);
      }
      while (!world.calls.isEmpty()) {
        world.advance(random.nextInt(world.calls.size()));
        world.cached = random.nextInt(3) == 0 ? null : world.cached;
        world.applyUpTo(random.nextInt(world.journal.size() + 1));
      }
      world.answer();
      world.state.age(OpenIntents.LIFETIME_MILLIS);
      world.answer();
      if (world.written == null || (overlapping == 1 && fate != Fate.REFUSED)) {
        assertThat(world.answer()).isEqualTo(Optional.ofNullable(world.written));
      }
    }
  }

  @Property(seed = "9", tries = 3000)
  void aLateOfferCountsOnlyIfNothingHasEndedOrReplacedItsValue(@ForAll long seed) {
    World world = new World(seed);
    world.writersOffer = true;
    world.sinkIsAway = true;
    Random random = world.random;
    for (int turn = 0; turn < 6; turn++) {
      if (random.nextInt(6) == 0) {
        world.journal.add(new Marker.Flush("a", 0, 0, "app"));
        world.cached = world.written = null;
      } else {
        Fate fate = random.nextInt(4) == 0 ? Fate.REFUSED : Fate.ANSWERED;
        world.begin(random.nextInt(4) == 0 ? null : "v" + turn, fate);
        while (!world.calls.isEmpty()) {
          world.advance(0);
        }
      }
      world.cached = random.nextBoolean() ? null : world.cached;
      world.applyUpTo(random.nextInt(world.journal.size() + 1));
    }
    world.answer();
    world.offered.putAll(world.untaken);

    assertThat(world.answer()).isEqualTo(Optional.ofNullable(world.written));
  }

  @Test
  void anOfferIsNotAwaitedForEver() {
    World world = new World(0);
    world.sinkIsAway = true;
    world.begin("lost", Fate.ANSWERED);
    IntStream.range(0, 3).forEach(step -> world.advance(0));
    world.cached = null;

    int looks = 0;
    for (world.answer(); world.state.awaitedOffer().isPresent() && looks < 100; world.answer()) {
      world.state.age(0);
      looks++;
    }
    assertThat(looks).isEqualTo(20);
    assertThat(world.state.isForgettable()).isTrue();
  }

  @Test
  void aTimedOutWriteMayStillLandOnTopOfALaterOne() {
    World world = new World(0);
    world.begin("slow", Fate.TIMES_OUT_AND_LANDS);
    world.advance(0);
    world.advance(0);
    world.begin("quick", Fate.ANSWERED);
    IntStream.range(0, 3).forEach(step -> world.advance(1));
    world.answer();

    world.advance(0);
    assertThat(world.answer()).isEmpty();
    world.advance(0);
    assertThat(world.answer()).contains("slow");
  }

  @Property(seed = "5", tries = 1000)
  void protectsTheLastOfCallsThatFollowEachOtherHoweverLateTheirOutcomes(@ForAll long seed) {
    World world = new World(seed);
    Random random = world.random;
    for (int call = 0; call < 6; call++) {
      Fate fate = random.nextInt(4) == 0 ? Fate.REFUSED : Fate.ANSWERED;
      world.begin(random.nextInt(3) == 0 ? null : "v" + call, fate);
      world.advance(world.calls.size() - 1);
      if (fate == Fate.ANSWERED) {
        world.advance(world.calls.size() - 1);
      }
      world.applyUpTo(random.nextInt(world.journal.size() + 1));
    }
    while (!world.calls.isEmpty()) {
      world.advance(random.nextInt(world.calls.size()));
      world.applyUpTo(random.nextInt(world.journal.size() + 1));
    }
    assertThat(world.answer()).isEqualTo(Optional.ofNullable(world.written));
  }

  @Property(seed = "8", tries = 3000)
  void aCancelledPurgeCostsNoValueAndAFinishedOneSparesNone(@ForAll long seed) {
    World world = new World(seed);
    world.writersOffer = true;
    Random random = world.random;
    world.begin("old", Fate.ANSWERED);
    IntStream.range(0, 3).forEach(step -> world.advance(0));
    world.answer();
    Fate fate = Fate.values()[random.nextInt(4)];
    world.begin("new", fate);
    int before = random.nextInt(world.calls.get(0).size() + 1);
    IntStream.range(0, before).forEach(step -> world.advance(0));
    world.journal.add(new Marker.Purge("job", KeyFilter.ALL, 0, "index"));
    while (!world.calls.isEmpty()) {
      world.applyUpTo(random.nextInt(world.journal.size() + 1));
      world.advance(0);
    }
    world.cached = null;
    world.answer();
    boolean cancelled = random.nextBoolean();

    world.state.endPurge(
        cancelled
            ? new Notice.PurgeCancelled("job", 0, "index")
            : new Notice.PurgeDone("job", 0, "index"));

    world.state.age(OpenIntents.LIFETIME_MILLIS);
    boolean writtenSince = before == 0 && fate != Fate.REFUSED;
    assertThat(world.answer())
        .isEqualTo(Optional.of(world.written).filter(value -> cancelled || writtenSince));
  }
}
