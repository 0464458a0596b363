package io.keyjournal.schemas;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;

/**
 * What someone meant to happen to a key.
 *
 * @param deadline see each {@link Op}
 * @param certain false if the outcome is unknown, as after a timeout or a lost connection
 * @param job the purge that issued a delete, or the id of a guarded call's intent; otherwise empty
 */
public record Command(
    Op op,
    Key key,
    String server,
    Deadline deadline,
    int size,
    boolean certain,
    String job,
    long time,
    String source)
    implements KeyEvent {

  /** The kinds of command. */
  public enum Op {
    /** A whole value with a new deadline: set, add, replace or cas. */
    SET,
    /**
     * The value changed and kept its deadline: append, prepend, incr or decr. The event's deadline
     * holds only if this call created the item.
     */
    UPDATE,
    /** Only the deadline changed. */
    TOUCH,
    /** A delete, whether it hit or missed: the key may be in a backup. */
    DELETE,
    /** A guarded key is about to be written or deleted, so no stored copy can be trusted. */
    INTENT
  }

  public static Command set(
      Key key, String server, Deadline deadline, int size, long time, String source) {
    return new Command(Op.SET, key, server, deadline, size, true, "", time, source);
  }

  public static Command touch(Key key, String server, Deadline deadline, long time, String source) {
    return new Command(Op.TOUCH, key, server, deadline, UNKNOWN_SIZE, true, "", time, source);
  }

  public static Command delete(Key key, String server, long time, String source) {
    return purge(key, server, "", true, time, source);
  }

  /** Only a delete that found its item is certain, and only that is undone with its purge. */
  public static Command purge(
      Key key, String server, String job, boolean found, long time, String source) {
    return new Command(
        Op.DELETE, key, server, Deadline.PAST, UNKNOWN_SIZE, found, job, time, source);
  }
}
