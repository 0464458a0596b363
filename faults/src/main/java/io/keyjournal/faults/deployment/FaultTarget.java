package io.keyjournal.faults.deployment;

import io.keyjournal.faults.model.HistoryEntry.FaultKind;

/** Something that can be harmed. */
public interface FaultTarget {
  /** Does the harm, lets the outage pass, mends it, and tells which harm it came to. */
  FaultKind inject(FaultKind kind, Runnable outage);
}
