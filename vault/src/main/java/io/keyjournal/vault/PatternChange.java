package io.keyjournal.vault;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Observation;
import io.keyjournal.vault.VaultTransaction.Delivery;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the rows stand for the patterns of today. Keys that were covered already are left alone,
 * since the vault may hold their only copy.
 */
final class PatternChange {
  private static final Logger LOG = LoggerFactory.getLogger(Vault.class);
  private static final Duration INDEX_PATIENCE = Duration.ofMinutes(1);

  private final VaultWriter writer;
  private final KeyFilter wanted;
  private final KeyFilter covered;
  private final Journal journal;
  private final IndexedKeys index;
  private final Clock clock;

  PatternChange(
      VaultWriter writer, KeyFilter wanted, Journal journal, IndexedKeys index, Clock clock) {
    this.writer = writer;
    this.wanted = wanted;
    this.journal = journal;
    this.index = index;
    this.clock = clock;
    covered = writer.checkpoint().covered();
  }

  /** If this is cut short, the old patterns still stand and it starts over. */
  void run() {
    Fence start = journal.start();
    writer.commit(
        transaction -> {
          transaction.forget(key -> !covered.matches(key) || !wanted.matches(key));
          // The reader would report this too, but only after the new keys had been read once.
          if (!transaction.checkpoint().isInTopicOf(start)) {
            transaction.moveTo(start, List.of()).readAgain("");
          }
        });
    boolean onlyNarrows =
        covered.match().containsAll(wanted.match())
            && wanted.exclude().containsAll(covered.exclude());
    if (!onlyNarrows) {
      if (start.offsets().stream().anyMatch(offset -> offset > 0)) {
        takeFromIndexIfItAnswers();
      }
      replay(start);
    }
    writer.commit(transaction -> transaction.cover(wanted));
  }

  private boolean isNew(Key key) {
    return Vault.guards(wanted, key.bytes()) && !covered.matches(key);
  }

  /** No key is answered for meanwhile, so an absent index is not awaited for ever. */
  private void takeFromIndexIfItAnswers() {
    long giveUpAt = clock.millis() + INDEX_PATIENCE.toMillis();
    RetryPolicy<Object> whileItStarts =
        RetryPolicy.builder()
            .handle(UnavailableException.class)
            .withDelay(Duration.ofMillis(500))
            .withMaxRetries(-1)
            .abortIf((nothing, failure) -> clock.millis() >= giveUpAt)
            .build();
    try {
      Failsafe.with(whileItStarts).run(this::takeFromIndex);
    } catch (UnavailableException e) {
      LOG.warn(
          "keys that are older than the journal are unguarded until their next write: {}",
          e.getMessage());
    }
  }

  /** Comes first, so that whatever the journal still has overrules it. */
  private void takeFromIndex() {
    // Shows other nodes that the owner lives.
    writer.commit(transaction -> {});
    List<Delivery> page = new ArrayList<>();
    index.forEach(
        wanted,
        entry -> {
          if (isNew(entry.key())) {
            page.add(new Delivery(0, eventOf(entry)));
          }
          if (page.size() == KeyRows.PAGE) {
            apply(page);
            page.clear();
          }
        });
    apply(page);
  }

  private static KeyEvent eventOf(IndexedKeys.Entry entry) {
    int size = KeyEvent.UNKNOWN_SIZE;
    return entry.journaled()
        ? Command.set(entry.key(), entry.server(), entry.deadline(), size, 0, "")
        : new Observation.Seen(
            entry.key(), entry.server(), entry.deadline(), size, new Run(0, 0), 0, 0, "");
  }

  /** May read past the checkpoint: those events are applied once more before any answer. */
  private void replay(Fence start) {
    Fence until = writer.checkpoint().position();
    if (start.distanceTo(until) == 0) {
      return;
    }
    LOG.info("the guard's patterns have changed: reading {} events again", start.distanceTo(until));
    try (JournalReader reader = journal.read(start).onlyKeys(wanted::matches)) {
      while (writer.checkpoint().isInTopicOf(reader.position())
          && reader.position().distanceTo(until) > 0) {
        apply(VaultWriter.poll(reader, VaultWriter.POLL, this::isNew));
      }
    }
  }

  private void apply(List<Delivery> deliveries) {
    writer.commit(transaction -> transaction.apply(deliveries, this::isNew));
  }
}
