package io.keyjournal.schemas;

import io.keyjournal.core.Key;

/** An event about one key on one server. It goes to that key's partition. */
public sealed interface KeyEvent extends Event permits Command, Intent, Observation {
  int UNKNOWN_SIZE = -1;

  Key key();

  /** The server as the event's source spells it; empty if the call reached none. */
  String server();
}
