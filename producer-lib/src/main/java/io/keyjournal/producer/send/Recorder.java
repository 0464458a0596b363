package io.keyjournal.producer.send;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;

/** Puts what came of one mutation into the journal's words. It keeps no value alive meanwhile. */
final class Recorder {
  private enum Op {
    SET,
    UPDATE,
    TOUCH,
    DELETE
  }

  private final Outbox outbox;
  private final Mutation mutation;
  private final int size;

  Recorder(Outbox outbox, Mutation mutation) {
    this.outbox = outbox;
    this.mutation = mutation.lessItsValue();
    size = op() == Op.SET ? mutation.data().getData().length : KeyEvent.UNKNOWN_SIZE;
  }

  Mutation mutation() {
    return mutation;
  }

  void applied(String server) {
    record(server, true);
  }

  void unanswered(String server) {
    record(server, false);
  }

  /** memcached drops the old value when a set is too large or finds no memory. */
  void setRejected(String server) {
    post(Op.DELETE, server, Deadline.PAST, true, System.currentTimeMillis());
  }

  /** A proxy also reports its own timeouts as errors, so the item may have changed. */
  void failed(String server) {
    Op op = mutation.isRemoval() ? Op.DELETE : Op.UPDATE;
    post(op, server, Deadline.PAST, false, System.currentTimeMillis());
  }

  private void record(String server, boolean certain) {
    Op op = op();
    long now = System.currentTimeMillis();
    Deadline deadline =
        op == Op.DELETE || (op == Op.UPDATE && !certain)
            ? Deadline.PAST
            : Deadline.ofTtl(mutation.ttl(), now);
    post(op, server, deadline, certain, now);
  }

  private Op op() {
    return switch (mutation.type()) {
      case SET, ADD, REPLACE, CAS -> Op.SET;
      case DELETE, TOUCH, GAT -> mutation.isRemoval() ? Op.DELETE : Op.TOUCH;
      default -> Op.UPDATE;
    };
  }

  private void post(Op op, String server, Deadline deadline, boolean certain, long now) {
    Key key = Key.wrap(mutation.keyBytes());
    String intent = mutation.intent();
    String source = outbox.source();
    outbox.post(
        switch (op) {
          case SET -> new Command.Set(key, server, deadline, size, certain, intent, now, source);
          case UPDATE ->
              new Command.Update(
                  key, server, deadline, KeyEvent.UNKNOWN_SIZE, certain, intent, now, source);
          case TOUCH -> new Command.Touch(key, server, deadline, certain, now, source);
          case DELETE -> new Command.Delete(key, server, certain, intent, now, source);
        });
  }
}
