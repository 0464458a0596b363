package io.keyjournal.faults.site;

import io.keyjournal.faults.model.Note.Harm;

/** Something that can be harmed. */
public interface Victim {
  /** Does the harm, lets the outage pass, and mends it. */
  void suffer(Harm harm, Runnable outage);
}
