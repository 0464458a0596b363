package io.keyjournal.sink.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.api.RestoreRequest;
import io.keyjournal.api.RestoreResult;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.schemas.Command;
import io.keyjournal.sink.site.Site.Writers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RestoreSessionsTest {
  @AutoClose private final Rig rig = new Rig().withJournal().guarding("session:*");
  private final Rig.Cache cache = rig.cache();

  @Test
  void guardedKeysThatNoJournalCoversStayOutUnlessAskedFor() {
    cache.put("session:php", "page:php").appSet("session:java", 0, "v");
    cache.appSet("page:java", 0, "v");
    rig.snapshot(cache);
    cache.restart();
    // The restore itself is told nothing of the guard.
    rig.use(Writers.MIXED);

    assertThat(rig.restore())
        .returns(3L, RestoreResult::restored)
        .returns(1L, RestoreResult::guardedLeftOut)
        .returns(1L, RestoreResult::unjournaled);
    assertThat(cache.contents()).containsOnlyKeys("session:java", "page:java", "page:php");
    assertThat(rig.restore(RestoreRequest.builder().includeUnjournaled(true)))
        .returns(1L, RestoreResult::restored)
        .returns(1L, RestoreResult::unjournaled);
  }

  @Test
  void aSessionLockOfPhpIsNeverRestored() {
    rig.snapshot(cache.put("memc.sess.key.lock.abc", "memc.sess.key.abc"));
    cache.restart();

    rig.restore(RestoreRequest.builder().asTaken(true));

    assertThat(cache.contents()).containsOnlyKeys("memc.sess.key.abc");
  }

  @Test
  void aSessionThatWasSavedAgainAndThenRepairedIsLeft() {
    cache.appSet("session:1", 0, "v");
    rig.snapshot(cache);
    rig.publish(
        Command.set(Key.of("session:1"), cache.name(), Deadline.NEVER, 1, Rig.now() - 5000, "app"));
    cache.restart();
    cache.foreign().set("session:1", 0, "v");

    assertThat(rig.restore().takenBack()).isZero();
    assertThat(cache.contents()).containsOnlyKeys("session:1");
  }
}
