package io.keyjournal.sink.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.api.SnapshotResult;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.sink.restore.Rig;
import io.keyjournal.sink.restore.Rig.Cache;
import io.keyjournal.sink.site.Site.Writers;
import io.keyjournal.sink.store.Contents;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IncrementTest {
  @AutoClose private final Rig rig = new Rig();
  private final Cache cache = rig.cache();

  private List<Long> counts(SnapshotResult result) {
    Contents contents = rig.manifest(result).parts().get(0).contents();
    return List.of(contents.items(), contents.tombstones(), contents.deadlines());
  }

  private void assertFullBecause(String reason, Cache... of) {
    SnapshotResult result = rig.increment(of);
    assertThat(result.incremental()).isFalse();
    assertThat(result.notes()).anyMatch(note -> note.contains(reason));
  }

  @Test
  void storesOnlyWhatChangedWhoeverChangedIt() {
    rig.snapshot(cache.put("same", "changed", "deleted", "touched"));
    cache.put("new").foreign().set("changed", 0, "newer");
    cache.foreign().delete("deleted");
    cache.foreign().ask("touch touched 5000");
    Map<String, String> expected = cache.contents();

    assertThat(counts(rig.increment(cache))).containsExactly(2L, 1L, 1L);
    assertThat(counts(rig.increment(cache))).containsOnly(0L);

    cache.restart();
    rig.restore();
    assertThat(cache.contents()).isEqualTo(expected);
    assertThat(cache.ttl("touched")).isBetween(4000L, 5002L);
  }

  @Test
  void findsEveryChangeAmongManyKeysOverSeveralIncrements() {
    rig.snapshot(cache.fill("k", 3000, 4));
    for (int round = 0; round < 3; round++) {
      for (int i = round * 2; i < 3000; i += 6) {
        cache.put("k" + i, "new" + i).foreign().delete("k" + (i + 1));
      }
      assertThat(counts(rig.increment(cache))).containsExactly(1000L, 500L, 0L);
    }
    Map<String, String> expected = cache.contents();
    cache.restart();

    rig.restore();

    assertThat(cache.contents()).isEqualTo(expected);
  }

  @Test
  void withJournaledWritersItNeedsNoCrawl() {
    rig.withJournal().use(Writers.JOURNALED);
    Cache other = rig.cache().put("failed-over");
    rig.snapshot(cache.put("same", "deleted", "evicted", "page:evicted"), other);
    cache.appSet("failed-over", 0, "newer");
    cache.appDelete("deleted");
    cache.lose("evicted", LossCause.EVICTED);
    cache.lose("page:evicted", LossCause.EVICTED);
    other.lose("failed-over", LossCause.EVICTED);
    rig.publish(new Marker.Purge("job", KeyFilter.of("page:*"), Rig.now(), "index"));
    cache.put("only-a-crawl-sees-this");

    assertThat(counts(rig.increment(cache, other))).containsExactly(1L, 2L, 0L);

    cache.restart();
    other.restart();
    rig.restore();
    assertThat(cache.contents()).containsOnlyKeys("same", "evicted", "failed-over");
    assertThat(other.contents()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void isFullByItselfWhenItsParentCannotBeTrusted(Writers writers) {
    rig.withJournal().use(writers);
    assertFullBecause("no earlier", cache);
    cache.restart();
    assertFullBecause("restarted", cache);
    rig.publish(new Marker.Gap("a full buffer", 1, 0, Rig.now(), "app"));
    assertFullBecause("a full buffer", cache);
    cache.foreign().ask("flush_all");
    assertFullBecause("flushed", cache);
    rig.publish(new Marker.Flush(cache.name(), Rig.now(), Rig.now(), "app"));
    assertFullBecause("flushed", cache);
    Cache other = rig.cache();
    assertFullBecause("no earlier", cache, other);
    other.memcached.kill();
    assertFullBecause("unreachable", cache, other);
    assertThat(rig.snapshot(Rig.incrementOf(KeyFilter.of("a*"), cache)).incremental()).isFalse();
    assertThat(rig.increment(cache).incremental()).isTrue();
  }

  @Test
  void isFullWhereThereIsNoCasToCompare() {
    Cache casless = rig.cache("-C").put("a");
    rig.snapshot(casless);

    assertFullBecause("CAS", casless);
  }

  @Test
  void isFullWhenItsParentIsDamagedOrRemovedMeanwhile() throws IOException {
    rig.snapshot(cache.put("a"));
    Files.write(rig.files().get(0), new byte[10]);
    assertFullBecause("damaged", cache);

    rig.withJournal().use(Writers.JOURNALED);
    SnapshotId parent = rig.snapshot(cache).id();
    SnapshotResult orphan =
        rig.snapshot(
            Rig.incrementOf(KeyFilter.ALL, cache),
            Rig.atPhase("reading items", () -> rig.store.delete(parent)));
    assertThat(orphan.incremental()).isFalse();
    assertThat(orphan.items()).isEqualTo(1);
  }
}
