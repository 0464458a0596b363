package io.keyjournal.replication.copy;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.wire.Item;
import java.util.function.UnaryOperator;

/** A copy of one server's items. */
public interface Replica {
  /** Takes the server's present item, whose value is valid only during the call. */
  void put(Item item);

  /** Drops the key: whatever the copy holds for it was deleted or overwritten. */
  void tombstone(Key key);

  /** Moves the deadline of a value that has not changed, but that the server cannot supply. */
  void retime(Key key, UnaryOperator<Deadline> change);

  /**
   * Runs an action, at the latest in {@link #awaitIfHeld}, unless the copy surely lacks the key.
   * One that can tell spares its server a read for each write to the rest of the pool.
   */
  default void ifHeld(Key key, Runnable action) {
    action.run();
  }

  default void awaitIfHeld() {}

  /** Hears of a key that no command can ask the server for, and that the copy will lack. */
  void unaddressable(Key key);
}
