package io.keyjournal.core.operation;

import org.jspecify.annotations.Nullable;

/** The request itself is wrong: exit status 2, or HTTP 400. */
public class BadInputException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
