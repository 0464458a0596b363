package io.keyjournal.schemas;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Run;

/**
 * What keyjournal saw of a key on a server.
 *
 * @param cas the item's CAS within {@code run}; 0 if unknown
 * @param cause why a lost item went; {@code UNKNOWN} for the other findings
 * @param time when the server was looked at, so that a later command can overrule the finding
 */
public record Observation(
    Finding finding,
    Key key,
    String server,
    Deadline deadline,
    int size,
    Run run,
    long cas,
    LossCause cause,
    long time,
    String source)
    implements KeyEvent {

  /** The kinds of observation. */
  public enum Finding {
    /** The server holds the item. */
    SEEN,
    /** A restore or a guard put the item back. */
    RESTORED,
    /** The item went before its deadline. */
    LOST
  }
}
