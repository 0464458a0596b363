package io.keyjournal.vault;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Observation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the rows stand for the journal and the patterns of today. Keys that were covered already
 * are left alone, since the vault may hold their only copy.
 */
final class Coverage {
  private static final Logger LOG = LoggerFactory.getLogger(Vault.class);
  private static final Duration INDEX_PATIENCE = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(100);

  private final Wiring wiring;
  private final Writer writer;
  private final KeyFilter wanted;
  private final KeyFilter covered;

  Coverage(Wiring wiring, Writer writer) {
    this.wiring = wiring;
    this.writer = writer;
    wanted = wiring.config().guarded();
    covered = writer.checkpoint().covered();
  }

  void establish() {
    Fence start = wiring.journal().start();
    if (!writer.checkpoint().isInTopicOf(start)) {
      // Nothing is known of the time between the old journal and this one.
      writer.commit(
          step -> {
            step.spread(Effect.confirm(""), Map.of());
            return step.checkpoint().at(start);
          });
    }
    if (!wanted.equals(covered)) {
      changePatterns(start);
    }
  }

  /** If this is cut short, the old patterns still stand and it starts over. */
  private void changePatterns(Fence start) {
    writer.commit(
        step -> {
          step.forget(key -> !covered.matches(key) || !wanted.matches(key));
          return step.checkpoint();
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
    writer.commit(step -> step.checkpoint().covering(wanted));
  }

  private boolean isNew(Key key) {
    return wanted.matches(key) && !covered.matches(key);
  }

  /** No key is answered for meanwhile, so an absent index is not awaited for ever. */
  private void takeFromIndexIfItAnswers() {
    long giveUpAt = wiring.clock().millis() + INDEX_PATIENCE.toMillis();
    RetryPolicy<Object> whileItStarts =
        RetryPolicy.builder()
            .handle(UnavailableException.class)
            .withDelay(Duration.ofMillis(500))
            .withMaxRetries(-1)
            .abortIf((nothing, failure) -> wiring.clock().millis() >= giveUpAt)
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
    writer.commit(Step::checkpoint);
    List<Step.Delivery> page = new ArrayList<>();
    wiring
        .index()
        .forEach(
            wanted,
            entry -> {
              if (isNew(entry.key())) {
                page.add(new Step.Delivery(0, eventOf(entry)));
              }
              if (page.size() == Step.PAGE) {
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
    try (JournalReader reader = wiring.journal().read(start)) {
      while (reader.position().distanceTo(until) > 0) {
        apply(Writer.poll(reader, POLL, this::isNew));
      }
    }
  }

  private void apply(List<Step.Delivery> deliveries) {
    writer.apply(deliveries, this::isNew, writer.checkpoint().position());
  }
}
