package io.keyjournal.sink.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.api.RestoreRequest;
import io.keyjournal.api.SnapshotResult;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.sink.restore.Rig;
import io.keyjournal.sink.restore.Rig.Cache;
import io.keyjournal.sink.site.Site.Writers;
import io.keyjournal.testkit.TextClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * A restored chain equals a restored full snapshot, plus at most unchanged items lost meanwhile.
 */
class ChainPropertyTest {
  enum Op {
    SET,
    APPEND,
    TOUCH,
    DELETE,
    EVICT,
    INCREMENT
  }

  record Step(Op op, String key, int ttl, boolean journaled) {}

  record Stored(String value, long flags, long hours) {}

  @Provide
  Arbitrary<List<Step>> histories() {
    return Combinators.combine(
            Arbitraries.of(Op.class),
            Arbitraries.of("a", "b", "c", "d", "e"),
            Arbitraries.of(0, 3600, 7200, 36_000),
            Arbitraries.of(true, false))
        .as(Step::new)
        .list()
        .ofMinSize(15)
        .ofMaxSize(40);
  }

  @Property(tries = 10, seed = "20270101", shrinking = ShrinkingMode.OFF)
  void aChainEqualsAFullSnapshot(@ForAll("histories") List<Step> history, @ForAll Writers writers) {
    try (Rig rig = new Rig().withJournal()) {
      rig.use(writers);
      Cache cache = rig.cache().put("a", "b", "c", "d");
      rig.snapshot(cache);
      Map<String, Stored> lost = new HashMap<>();
      for (int i = 0; i < history.size(); i++) {
        Step step = history.get(i);
        apply(step, "v" + i, rig, cache, lost)
            .filter(event -> step.journaled || writers == Writers.JOURNALED)
            .ifPresent(rig::publish);
      }
      SnapshotResult chain = rig.increment(cache);
      SnapshotResult full = rig.snapshot(cache);

      Map<String, Stored> fromFull = restored(rig, cache, full);
      Map<String, Stored> fromChain = restored(rig, cache, chain);
      assertThat(chain.incremental()).isTrue();
      assertThat(fromChain).containsAllEntriesOf(fromFull);
      fromChain.keySet().removeAll(fromFull.keySet());
      assertThat(lost.entrySet()).containsAll(fromChain.entrySet());
    }
  }

  /** Returns what the library would journal. */
  private static Optional<Event> apply(
      Step step, String value, Rig rig, Cache cache, Map<String, Stored> lost) {
    TextClient client = cache.foreign();
    Key key = Key.of(step.key);
    Deadline deadline = Deadline.ofTtl(step.ttl, Rig.now());
    switch (step.op) {
      case SET -> {
        lost.remove(step.key);
        client.set(step.key, value.hashCode(), step.ttl, value.getBytes(UTF_8));
        return Optional.of(cache.setEvent(step.key, step.ttl, value));
      }
      case APPEND -> {
        return Optional.<Event>of(
                new Command.Update(key, cache.name(), deadline, -1, true, "", Rig.now(), "app"))
            .filter(event -> client.ask("append " + step.key + " 0 0 1\r\n+").equals("STORED"));
      }
      case TOUCH -> {
        return Optional.<Event>of(Command.touch(key, cache.name(), deadline, Rig.now(), "app"))
            .filter(event -> client.ask("touch " + step.key + " " + step.ttl).equals("TOUCHED"));
      }
      case DELETE -> {
        lost.remove(step.key);
        client.delete(step.key);
        return Optional.of(Command.delete(key, cache.name(), Rig.now(), "app"));
      }
      case EVICT -> {
        stored(cache, step.key).ifPresent(item -> lost.put(step.key, item));
        cache.lose(step.key, LossCause.EVICTED);
      }
      case INCREMENT -> assertThat(rig.increment(cache).incremental()).isTrue();
    }
    return Optional.empty();
  }

  private static Map<String, Stored> restored(Rig rig, Cache cache, SnapshotResult from) {
    cache.restart();
    rig.restore(RestoreRequest.builder().snapshot(from.id()));
    Map<String, Stored> items = new HashMap<>();
    cache.contents().keySet().forEach(key -> items.put(key, stored(cache, key).orElseThrow()));
    return items;
  }

  private static Optional<Stored> stored(Cache cache, String key) {
    return cache
        .foreign()
        .get(key)
        .map(item -> new Stored(item.text(), item.flags(), Math.round(item.ttl() / 3600.0)));
  }
}
