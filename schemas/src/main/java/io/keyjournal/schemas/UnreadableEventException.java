package io.keyjournal.schemas;

import io.keyjournal.core.operation.KeyJournalException;
import org.jspecify.annotations.Nullable;

/** A record in the journal is not an event, and trying again will not change that. */
public final class UnreadableEventException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  UnreadableEventException(String reason, @Nullable Throwable cause) {
    super("unreadable record: " + reason, cause);
  }

  /** What the record means to a reader: something happened that it cannot know. */
  public Marker.Gap asGap(long time) {
    return new Marker.Gap(String.valueOf(getMessage()), 1, time, time, "keyjournal");
  }
}
