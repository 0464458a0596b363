package io.keyjournal.index;

import static io.keyjournal.index.TestPool.keys;
import static io.keyjournal.index.TestPool.list;
import static io.keyjournal.index.TestPool.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.stats.PrefixTreeLevel;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class KeyIndexTest {
  private static final Server A = Server.parse("127.0.0.1:11211");
  private static final Server B = Server.parse("127.0.0.1:11212");

  private static TestPool pool;
  private static KeyIndex index;

  @BeforeAll
  static void start() {
    pool = new TestPool();
    index = pool.start(A, B);
  }

  @AfterAll
  static void stop() {
    pool.close();
  }

  private static void apply(Stream<? extends Event> events) {
    pool.publish(events);
    pool.catchUp(index);
  }

  @Test
  void pagesOfAnySizeJoinToTheWholeOrderedList() {
    List<String> written = IntStream.range(0, 500).mapToObj(i -> "page:" + i).sorted().toList();
    apply(written.stream().flatMap(key -> Stream.of(set(key, B, 0, 1), set(key, A, 0, 1))));

    for (int size : new int[] {1, 7, 100, 1000, 10_000}) {
      assertThat(list(index, EntrySelection.of("page:*"), size))
          .extracting(entry -> entry.key() + "@" + entry.server())
          .isEqualTo(
              written.stream().flatMap(key -> Stream.of(key + "@" + A, key + "@" + B)).toList());
    }
    assertThat(index.page(EntrySelection.of("page:*"), null, 1000).next()).isEmpty();
    assertThat(index.count(EntrySelection.of("page:1?"))).isEqualTo(20);
    assertThat(index.count(EntrySelection.of("*age:*").withServer("localhost:11212")))
        .isEqualTo(500);
  }

  @Test
  void aRandomHistoryEndsAsAPlainMapDoes() {
    Random random = new Random(2);
    Map<String, Integer> model = new TreeMap<>();
    List<Event> events = new ArrayList<>();
    for (int size = 0; size < 30_000; size++) {
      String key = "random:" + (1000 + random.nextInt(2000));
      Server server = random.nextBoolean() ? A : B;
      if (random.nextInt(3) == 0) {
        events.add(Command.delete(Key.of(key), server.name(), System.currentTimeMillis(), "shop"));
        model.remove(key + "@" + server);
      } else {
        events.add(set(key, server, 3600, size));
        model.put(key + "@" + server, size);
      }
    }

    apply(events.stream());

    assertThat(list(index, EntrySelection.of("random:*"), 333))
        .extracting(entry -> Map.entry(entry.key() + "@" + entry.server(), entry.size()))
        .isEqualTo(List.copyOf(model.entrySet()));
  }

  @Test
  void severalGlobsGiveEachKeyOnce() {
    apply(Stream.of("m:a1", "m:a2", "m:ab", "m:b", "m:c1").map(key -> set(key, A, 0, 1)));

    KeyFilter filter = KeyFilter.parse(List.of("m:c*", "m:a*", "m:ab*"), List.of("*2"));

    assertThat(keys(index, EntrySelection.of(filter))).containsExactly("m:a1", "m:ab", "m:c1");
  }

  @Test
  void awkwardKeysStayDistinctAndIntact() {
    List<String> awkward = List.of("a+b", "a%2Bb", "x/y#z", "clé", "<b>x</b>", "a*b");
    byte[] highest = new byte[Key.MAX_LENGTH];
    Arrays.fill(highest, (byte) 0xFF);
    apply(awkward.stream().map(key -> set(key, A, 0, key.length())));
    apply(Stream.of(Command.set(Key.wrap(highest), A.name(), Deadline.NEVER, 1, 1, "shop")));

    for (String key : awkward) {
      assertThat(keys(index, EntrySelection.of(Glob.quote(key)))).containsExactly(key);
      assertThat(index.newest(Key.of(key)).orElseThrow().size()).isEqualTo(key.length());
    }
    assertThat(list(index, EntrySelection.of("*"), 100))
        .last()
        .extracting(IndexEntry::key)
        .isEqualTo(Key.wrap(highest));
  }

  @Test
  void narrowsBySourceAndTimeOfWriting() {
    apply(
        Stream.of(
            Command.set(Key.of("n:old"), A.name(), Deadline.NEVER, 1, 1000, "web"),
            Command.set(Key.of("n:new"), A.name(), Deadline.NEVER, 1, 3000, "web"),
            Command.set(Key.of("n:job"), A.name(), Deadline.NEVER, 1, 3000, "batch")));
    EntrySelection recent = EntrySelection.of("n:*").withWrittenAfter(Instant.ofEpochMilli(2000));

    assertThat(keys(index, recent)).containsExactly("n:job", "n:new");
    assertThat(keys(index, recent.withSource("web"))).containsExactly("n:new");
  }

  @Test
  void theNewestCopyIsTheOneWrittenLast() {
    Key key = Key.of("moved");
    apply(
        Stream.of(
            Command.set(key, B.name(), Deadline.NEVER, 1, 1000, "web"),
            Command.set(key, A.name(), Deadline.NEVER, 2, 2000, "web")));

    assertThat(index.newest(key).orElseThrow().server()).isEqualTo(A.name());
    assertThat(index.copies(key)).hasSize(2);
    assertThat(index.newest(Key.of("never written"))).isEmpty();
  }

  @Test
  void aBranchCountsItsGroupsAndListsItsOwnKeys() {
    apply(
        Stream.concat(
                IntStream.range(0, 30).mapToObj(i -> "tree:" + "abc".charAt(i % 3) + "." + i),
                Stream.of("tree:x", "tree:y", "tree:z", "trees"))
            .map(key -> set(key, A, 0, 10)));

    PrefixTreeLevel branch = index.children(EntrySelection.of("*"), Key.of("tree:"), 2);

    assertThat(branch.total().keys()).isEqualTo(33);
    assertThat(branch.groups())
        .extracting(group -> group.prefix().toString(), group -> group.tally().bytes())
        .containsExactly(tuple("tree:a.", 100L), tuple("tree:b.", 100L));
    assertThat(branch.moreGroups()).isTrue();
    assertThat(branch.leaves())
        .extracting(IndexEntry::key)
        .containsExactly(Key.of("tree:x"), Key.of("tree:y"));
    assertThat(branch.leafCount()).isEqualTo(3);
  }

  @Test
  void badInputIsNamed() {
    EntrySelection all = EntrySelection.of("*");
    assertThatThrownBy(() -> index.page(all, "nonsense", 10))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("cursor");
    assertThatThrownBy(() -> index.page(all, null, 10_001))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("limit");
    assertThatThrownBy(() -> index.count(all.withServer("127.0.0.1:1")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("127.0.0.1:1");
    assertThatThrownBy(() -> index.answer(new byte[] {'{'})).isInstanceOf(BadInputException.class);
  }
}
