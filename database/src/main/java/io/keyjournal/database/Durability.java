package io.keyjournal.database;

/** Whether a database's user needs safe commits or quick ones. */
public enum Durability {
  /** Every commit outlasts a power cut, and work waits long for a connection. */
  DURABLE,

  /**
   * Many small commits, whose last few a power cut may undo, whole and in order; work gives up on a
   * connection quickly. For data that can be made again.
   */
  QUICK
}
