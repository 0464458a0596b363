package io.keyjournal.producer.send;

import io.keyjournal.producer.outbox.Outbox;
import io.keyjournal.schemas.Deadline;
import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.event.Command;
import io.keyjournal.schemas.event.Command.Op;
import io.keyjournal.schemas.event.KeyEvent;
import net.rubyeye.xmemcached.command.CommandType;

/** Puts what came of a mutation into the journal's words. */
final class Recorder {
  private final Outbox outbox;

  Recorder(Outbox outbox) {
    this.outbox = outbox;
  }

  void applied(Mutation mutation, String server) {
    record(mutation, server, true);
  }

  void unanswered(Mutation mutation, String server) {
    record(mutation, server, false);
  }

  /** memcached drops the old value when a set is too large or finds no memory. */
  void setRejected(Mutation mutation, String server) {
    post(Op.DELETE, mutation, server, Deadline.PAST, true, System.currentTimeMillis());
  }

  /** A proxy also reports its own timeouts as errors, so the item may have changed. */
  void failed(Mutation mutation, String server) {
    Op op = mutation.isRemoval() ? Op.DELETE : Op.UPDATE;
    post(op, mutation, server, Deadline.PAST, false, System.currentTimeMillis());
  }

  private void record(Mutation mutation, String server, boolean certain) {
    Op op = opOf(mutation);
    long now = System.currentTimeMillis();
    Deadline deadline =
        op == Op.DELETE || (op == Op.UPDATE && !certain)
            ? Deadline.PAST
            : Deadline.ofTtl(mutation.ttl(), now);
    post(op, mutation, server, deadline, certain, now);
  }

  private static Op opOf(Mutation mutation) {
    CommandType type = mutation.type();
    return switch (type) {
      case SET, ADD, REPLACE, CAS -> Op.SET;
      case DELETE, TOUCH, GAT -> mutation.isRemoval() ? Op.DELETE : Op.TOUCH;
      default -> Op.UPDATE;
    };
  }

  private void post(
      Op op, Mutation mutation, String server, Deadline deadline, boolean certain, long now) {
    outbox.post(
        new Command(
            op,
            Key.wrap(mutation.keyBytes()),
            server,
            deadline,
            op == Op.SET ? mutation.data().getData().length : KeyEvent.UNKNOWN_SIZE,
            certain,
            mutation.intent(),
            now,
            outbox.source()));
  }
}
