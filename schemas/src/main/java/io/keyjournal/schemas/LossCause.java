package io.keyjournal.schemas;

/** Why an item went before its deadline. */
public enum LossCause {
  /** No trace says why; a delete by a client without the library looks like this. */
  UNKNOWN,
  EVICTED,
  RESTART,
  /** A {@code flush_all} that did not go through the library. */
  FLUSH
}
