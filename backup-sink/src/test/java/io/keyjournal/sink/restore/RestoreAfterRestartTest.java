package io.keyjournal.sink.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.api.RestoreResult;
import io.keyjournal.core.RetentionPolicy;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.sink.retention.Retention;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A snapshot of a server that apps have partly refilled must not hide what its restart took. */
class RestoreAfterRestartTest {
  @AutoClose private final Rig rig = new Rig();
  private final Rig.Cache cache = rig.cache();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatTheRestartTookIsAddedToTheLaterSnapshot(boolean journal) {
    loseSessions(journal);
    cache.foreign().delete("both");

    RestoreResult result = rig.restore();

    // The later snapshot has the last word on its keys, and nothing explains that loss.
    assertThat(cache.contents()).containsOnlyKeys("session:1", "session:2", "page:1", "page:2");
    assertThat(result.sources()).hasSize(2);
    assertThat(result.partial()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onceItHasBeenRestoredALaterSnapshotKnowsBetter(boolean journal) {
    loseSessions(journal);
    rig.restore();
    cache.foreign().delete("session:1");
    rig.snapshot(cache);
    cache.restart();

    rig.restore();

    assertThat(cache.contents()).containsOnlyKeys("session:2", "page:1", "page:2", "both");
    assertThat(cache.contents().get("both")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSecondRestartLosesNothingThatAColdSnapshotHas(boolean journal) {
    if (journal) {
      rig.withJournal();
    }
    rig.snapshot(cache.put("a", "b", "c", "d", "e"));
    cache.restart();
    cache.put("cart").foreign().set("a", 0, "new");
    assertThat(rig.manifest(rig.snapshot(cache)).cold()).isTrue();
    cache.restart();

    assertThat(rig.restore().restored()).isEqualTo(6);
    assertThat(cache.contents()).containsKeys("cart", "e").containsEntry("a", "new");
  }

  @Test
  void retentionKeepsItForADayAndSoLongItIsUsed() {
    loseSessions(false);
    Retention retention = new Retention(rig.store, rig.clock);
    Retention.Request keepOne =
        new Retention.Request(rig.site.pool(), new RetentionPolicy(1, Duration.ZERO), false);

    assertThat(retention.run(keepOne, Progress.NONE).removed()).isEmpty();
    rig.clock.advance(Duration.ofHours(25));
    assertThat(rig.restore().sources()).hasSize(1);
    assertThat(retention.run(keepOne, Progress.NONE).removed()).hasSize(1);
  }

  private void loseSessions(boolean journal) {
    if (journal) {
      rig.withJournal();
    }
    List.of("session:1", "session:2", "both")
        .forEach(key -> cache.foreign().set(key, 200_000, "old"));
    rig.snapshot(cache);
    cache.restart();
    cache.put("page:1", "page:2").foreign().set("both", 0, "new");
    rig.snapshot(cache);
  }
}
