package io.keyjournal.core.operation;

import org.jspecify.annotations.Nullable;

/** Something that the work needs does not answer now, and may later: exit status 1, or HTTP 503. */
public class UnavailableException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  public UnavailableException(String message) {
    super(message);
  }

  public UnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
