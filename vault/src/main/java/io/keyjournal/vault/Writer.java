package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.KeyEvent;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The owner's transactions, each of which starts from the checkpoint that the last one left. */
final class Writer {
  /** The work of a transaction, which returns the checkpoint that it has reached. */
  @FunctionalInterface
  interface Work {
    Checkpoint run(Step step) throws SQLException;
  }

  private final Wiring wiring;
  private final Copier copier;
  private Checkpoint checkpoint;

  Writer(Wiring wiring, Copier copier, Checkpoint checkpoint) {
    this.wiring = wiring;
    this.copier = copier;
    this.checkpoint = checkpoint;
  }

  Checkpoint checkpoint() {
    return checkpoint;
  }

  void commit(Work work) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelledException();
    }
    Pool pool = wiring.journal().config().pool();
    checkpoint =
        wiring
            .ownership()
            .commit(
                sql ->
                    work.run(
                        new Step(
                            new KeyRows(sql, pool), copier, checkpoint, wiring.clock().millis())));
    wiring.pulse().committed();
  }

  /** Makes waiting keys due if a server has come back, and tells whether one has. */
  boolean hastenIfServerReturned() {
    boolean returned = copier.hasServerReturned();
    if (returned) {
      commit(Step::hasten);
    }
    return returned;
  }

  /** Applies events to the keys in scope, and moves the checkpoint to a position. */
  void apply(List<Step.Delivery> deliveries, Predicate<Key> scope, Fence position) {
    commit(
        step -> {
          step.apply(deliveries, scope);
          return step.checkpoint().at(position);
        });
  }

  /** The events that are ready and concern the scope. */
  static List<Step.Delivery> poll(JournalReader reader, Duration wait, Predicate<Key> scope) {
    List<Step.Delivery> deliveries = new ArrayList<>();
    reader.poll(
        wait,
        (partition, event) -> {
          if (!(event instanceof KeyEvent keyed) || scope.test(keyed.key())) {
            deliveries.add(new Step.Delivery(partition, event));
          }
        });
    return deliveries;
  }
}
