package io.keyjournal.cli.terminal;

import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;

/** Whoever read our output has gone, as {@code head} does, so there is nobody left to tell. */
public final class ClosedPipeException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  ClosedPipeException(IOException cause) {
    super("the output was closed", cause);
  }
}
