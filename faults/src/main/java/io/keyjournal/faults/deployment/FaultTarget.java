package io.keyjournal.faults.deployment;

import io.keyjournal.faults.model.HistoryEntry.FaultKind;

/** Something that can be harmed. */
public interface FaultTarget {
  /** Does the harm, lets the outage pass, and mends it. */
  void inject(FaultKind kind, Runnable outage);
}
