package io.keyjournal.recorder;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.journal.outbox.WriterClock;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import org.jspecify.annotations.Nullable;

/**
 * A change to one key that a client asked for. The value stays with the writer.
 *
 * @param ttl as the client gave it to memcached
 * @param size of the value, for the kinds that store a whole one
 * @param cas what a {@link Kind#CAS} expects the item's to be
 * @param intent the id under which the guard announced it
 * @param source who asked, as events name them
 */
public record Mutation(
    Kind kind, Key key, int ttl, int size, long cas, String intent, String source) {

  /** Commands that differ to neither the journal nor the guard are of one kind. */
  public enum Kind {
    SET,
    ADD,
    REPLACE,
    CAS,
    /** An append, prepend, incr or decr. */
    UPDATE,
    /** One of those in a form that creates a missing item, with the TTL. */
    UPDATE_OR_CREATE,
    /** Also a read that touches. */
    TOUCH,
    DELETE
  }

  /** One that has not been announced. */
  public Mutation(Kind kind, Key key, int ttl, int size, long cas, String source) {
    this(kind, key, ttl, size, cas, Command.UNANNOUNCED, source);
  }

  Mutation announcedAs(String id) {
    return new Mutation(kind, key, ttl, size, cas, id, source);
  }

  Mutation withTtl(int other) {
    return new Mutation(kind, key, other, size, cas, intent, source);
  }

  /** This store, made to depend on the item's CAS. */
  Mutation asCas(long expected) {
    return new Mutation(Kind.CAS, key, ttl, size, expected, intent, source);
  }

  /** This update, made to fail on a missing item. */
  Mutation withoutCreating() {
    return new Mutation(Kind.UPDATE, key, ttl, size, cas, intent, source);
  }

  /** This, with a negative TTL if it is a touch to a Unix time that has passed. */
  Mutation asOf(WriterClock clock) {
    if (kind != Kind.TOUCH) {
      return this;
    }
    long now = clock.correctedMillis();
    boolean passed = Deadline.ofTtl(ttl, now).hasPassed(now);
    return passed ? withTtl(-1) : this;
  }

  /** Whether it ends the item: a touch {@linkplain #asOf to the past} does, as a delete does. */
  boolean isRemoval() {
    return kind == Kind.DELETE || (kind == Kind.TOUCH && ttl < 0);
  }

  /** Whether the outcome has a certain event, which closes the intent. */
  boolean surelyChanged(WriteOutcome outcome) {
    return switch (outcome) {
      case APPLIED -> true;
      // A delete that missed counts, since the key may be in a backup.
      case NOT_FOUND -> isRemoval();
      // memcached drops the old value when a set is too large or finds no memory.
      case SERVER_ERROR -> kind == Kind.SET;
      case EXISTS, CLIENT_ERROR, UNANSWERED, NOT_SENT -> false;
    };
  }

  /** The outcome in the journal's words; null if it surely changed nothing. */
  @Nullable Command toEvent(WriteOutcome outcome, String server, long now) {
    boolean certain = surelyChanged(outcome);
    return switch (outcome) {
      case APPLIED, NOT_FOUND -> certain ? asAsked(server, true, now) : null;
      case EXISTS, CLIENT_ERROR -> null;
      // Even if it was not sent, the client meant the old value to go: no backup may bring it back.
      case UNANSWERED, NOT_SENT -> asAsked(server, false, now);
      // A proxy also reports its own timeouts as errors, so the item may have changed.
      case SERVER_ERROR ->
          certain || isRemoval() ? delete(server, certain, now) : update(server, false, now);
    };
  }

  private Command asAsked(String server, boolean certain, long now) {
    return switch (kind) {
      case SET, ADD, REPLACE, CAS ->
          new Command.Set(
              key, server, Deadline.ofTtl(ttl, now), size, certain, intent, now, source);
      case UPDATE, UPDATE_OR_CREATE -> update(server, certain, now);
      case TOUCH, DELETE ->
          isRemoval()
              ? delete(server, certain, now)
              : new Command.Touch(key, server, Deadline.ofTtl(ttl, now), certain, now, source);
    };
  }

  private Command update(String server, boolean certain, long now) {
    Deadline ifCreated = certain ? Deadline.ofTtl(ttl, now) : Deadline.PAST;
    return new Command.Update(
        key, server, ifCreated, KeyEvent.UNKNOWN_SIZE, certain, intent, now, source);
  }

  private Command delete(String server, boolean certain, long now) {
    return new Command.Delete(key, server, certain, intent, now, source);
  }
}
