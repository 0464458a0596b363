package io.keyjournal.index.store;

import static io.keyjournal.index.store.Driver.A;
import static io.keyjournal.index.store.Driver.B;
import static io.keyjournal.index.store.Driver.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import io.keyjournal.core.Run;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.entry.IndexEntry.State;
import io.keyjournal.journal.EventCases;
import io.keyjournal.journal.EventCases.Case;
import io.keyjournal.journal.EventCases.Subject;
import io.keyjournal.journal.EventCases.Verdict;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.LossCause;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The table of cases that every reader of the journal passes. */
class IndexEventCasesTest {
  private static final Subject SUBJECT =
      new Subject(Key.of("session:1"), A, B, new Run(1, 1), 10, START + 100);

  /** The index lists what each server holds, and these commands leave a stale copy in place. */
  private static final Set<String> STALE_COPY_STAYS =
      Set.of("a set on another server", "a delete that reached no server");

  @AutoClose private final Driver driver = new Driver(1);

  @ParameterizedTest
  @MethodSource("io.keyjournal.journal.EventCases#all")
  void theIndexListsTheValue(Case row) {
    driver.apply(
        Command.set(SUBJECT.key(), A, SUBJECT.in(EventCases.TTL), SUBJECT.size(), START, "app"));

    row.events().apply(SUBJECT).forEach(driver::apply);

    List<IndexEntry> listed =
        driver.entries().stream().filter(entry -> entry.writtenAt() == START).toList();
    if (row.verdict() == Verdict.OUTDATED && !STALE_COPY_STAYS.contains(row.name())) {
      assertThat(listed).isEmpty();
      return;
    }
    assertThat(listed).extracting(IndexEntry::deadline).containsExactly(SUBJECT.in(row.ttl()));
    IndexEntry entry = listed.get(0);
    assertThat(entry.state() == State.LOST && entry.cause() == LossCause.UNKNOWN)
        .as("lost for no known reason")
        .isEqualTo(row.verdict() == Verdict.MAY_BE_DELETED);
    if (row.verdict() == Verdict.UNKNOWN) {
      // A counted gap is what starts a reconcile.
      assertThat(driver.partition().history().gaps().count()).isOne();
    }
  }
}
