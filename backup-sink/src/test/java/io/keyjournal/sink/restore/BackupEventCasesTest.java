package io.keyjournal.sink.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.api.RestoreRequest;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.journal.EventCases;
import io.keyjournal.journal.EventCases.Verdict;
import io.keyjournal.sink.site.Site.Writers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A restore and an increment keep a value only if it stands. */
class BackupEventCasesTest {
  private static final KeyFilter WANTED = KeyFilter.of("k*");

  @AutoClose private final Rig rig = new Rig().withJournal();
  private final Rig.Cache cache = rig.cache();
  private final Rig.Cache other = rig.cache();

  @ParameterizedTest
  @MethodSource("io.keyjournal.journal.EventCases#all")
  void aRestoreFollows(EventCases.Case row) {
    play(row);
    cache.restart();
    RestoreRequest.Builder request = RestoreRequest.builder().filter(WANTED);

    if (row.verdict() == Verdict.UNKNOWN) {
      assertThatThrownBy(() -> rig.restore(request)).hasMessageContaining("has a gap");
    } else {
      rig.restore(request);
    }

    // A writer that journals would have journaled its delete too.
    assertHeld(row, row.verdict() == Verdict.STANDS || row.verdict() == Verdict.MAY_BE_DELETED);
  }

  @ParameterizedTest
  @MethodSource("io.keyjournal.journal.EventCases#all")
  void anIncrementFollows(EventCases.Case row) {
    rig.use(Writers.JOURNALED);
    play(row);

    boolean incremental = rig.snapshot(Rig.incrementOf(WANTED, cache, other)).incremental();
    rig.restore(RestoreRequest.builder().asTaken(true));

    // A gap or any server's flush makes it a full snapshot, which has only what the servers hold.
    assertThat(incremental)
        .isEqualTo(row.verdict() != Verdict.UNKNOWN && !row.name().startsWith("a flush"));
    if (incremental) {
      assertHeld(row, row.verdict() == Verdict.STANDS);
    } else {
      assertThat(cache.contents()).isEmpty();
    }
  }

  private void play(EventCases.Case row) {
    cache.appSet("k", EventCases.TTL, "v");
    rig.snapshot(Rig.requestOf(WANTED, cache, other));
    cache.foreign().delete("k");
    row.events()
        .apply(
            new EventCases.Subject(
                Key.of("k"), cache.name(), other.name(), cache.run(), 1, Rig.now()))
        .forEach(rig::publish);
  }

  private void assertHeld(EventCases.Case row, boolean held) {
    if (held) {
      assertThat(cache.ttl("k")).isBetween(row.ttl() - 60L, row.ttl() + 2L);
    } else {
      assertThat(cache.contents()).isEmpty();
    }
  }
}
