package io.keyjournal.schemas;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;

/** What a call did to a key, or may have done. */
public sealed interface Command extends KeyEvent {
  /** The {@link #intent} of a call that was not announced. */
  String UNANNOUNCED = "";

  /** False if the outcome is unknown, as after a timeout or a lost connection. */
  boolean certain();

  /** The id of the {@link Intent} that this is the outcome of, or {@link #UNANNOUNCED}. */
  default String intent() {
    return UNANNOUNCED;
  }

  /** The deadline that the call asked for; in the past for a delete. */
  default Deadline deadline() {
    return Deadline.PAST;
  }

  /** The length of the value in bytes, or {@link #UNKNOWN_SIZE}. */
  default int size() {
    return UNKNOWN_SIZE;
  }

  /** A whole value with a new deadline: set, add, replace or cas. */
  record Set(
      Key key,
      String server,
      Deadline deadline,
      int size,
      boolean certain,
      String intent,
      long time,
      String source)
      implements Command {}

  /**
   * The value changed and kept its deadline: append, prepend, incr or decr.
   *
   * @param deadline holds only if this call created the item
   */
  record Update(
      Key key,
      String server,
      Deadline deadline,
      int size,
      boolean certain,
      String intent,
      long time,
      String source)
      implements Command {}

  /** Only the deadline changed. */
  record Touch(Key key, String server, Deadline deadline, boolean certain, long time, String source)
      implements Command {}

  /** A delete, whether it hit or missed: the key may be in a backup. */
  record Delete(Key key, String server, boolean certain, String intent, long time, String source)
      implements Command {}

  /**
   * One delete of a purge.
   *
   * @param found whether the server held the item; only then is the delete undone with its purge
   */
  record PurgeDelete(Key key, String server, String job, boolean found, long time, String source)
      implements Command {
    @Override
    public boolean certain() {
      return true;
    }
  }

  /** A set that was not announced, and whose outcome is known. */
  static Set set(Key key, String server, Deadline deadline, int size, long time, String source) {
    return new Set(key, server, deadline, size, true, UNANNOUNCED, time, source);
  }

  /** A touch that hit. */
  static Touch touch(Key key, String server, Deadline deadline, long time, String source) {
    return new Touch(key, server, deadline, true, time, source);
  }

  /** A delete that was not announced, and whose outcome is known. */
  static Delete delete(Key key, String server, long time, String source) {
    return new Delete(key, server, true, UNANNOUNCED, time, source);
  }
}
