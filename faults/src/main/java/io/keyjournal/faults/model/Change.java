package io.keyjournal.faults.model;

import io.keyjournal.faults.model.Note.Op;
import io.keyjournal.faults.model.Note.Outcome;
import io.keyjournal.faults.model.Note.Write;

/**
 * A write, with what the rest of the history says about it.
 *
 * @param landedBy it reached its server by then, or never did
 * @param knownAt the journal had it by then; {@link Note#NEVER} if it may not have it at all
 * @param settledAt by then neither its server nor the journal is to hear more of it
 */
record Change(Write write, long landedBy, long knownAt, long settledAt) {
  long start() {
    return write.start();
  }

  boolean is(Op op) {
    return write.op() == op;
  }

  boolean isCertain() {
    return write.outcome() == Outcome.APPLIED;
  }

  /** Whether it surely took effect after one time and before another. */
  boolean isBetween(long after, long before) {
    return isCertain() && start() > after && landedBy < before;
  }

  /** Whether it may have taken effect after one time and before another. */
  boolean mayBeBetween(long after, long before) {
    return landedBy >= after && start() <= before;
  }

  /** An increment of unknown outcome may have created its counter. */
  boolean mayStore() {
    return is(Op.SET) || (is(Op.UPDATE) && !isCertain());
  }
}
