package io.keyjournal.index.entry;

/** Whether an item is on its server. */
public enum State {
  LIVE,
  /** Gone before its deadline, and not by a journaled command. */
  LOST
}
