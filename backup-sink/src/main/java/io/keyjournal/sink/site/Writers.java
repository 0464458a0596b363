package io.keyjournal.sink.site;

/** Who writes to a pool. */
public enum Writers {
  /** Some apps may not use the library, so the journal may not know of every change. */
  MIXED,
  /** Every app journals its changes. */
  JOURNALED
}
