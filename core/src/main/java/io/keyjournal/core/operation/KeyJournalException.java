package io.keyjournal.core.operation;

import org.jspecify.annotations.Nullable;

/** A failure that its message explains to a user in one line, with no need for a stack trace. */
public class KeyJournalException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public KeyJournalException(String message) {
    super(message);
  }

  public KeyJournalException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
