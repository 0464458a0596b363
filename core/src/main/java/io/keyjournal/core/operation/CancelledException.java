package io.keyjournal.core.operation;

/** The operation stopped because it was asked to. */
public final class CancelledException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  public CancelledException() {
    super("cancelled");
  }

  /** For a caught {@link InterruptedException}: keeps the thread's interrupt status. */
  public static CancelledException interrupted() {
    Thread.currentThread().interrupt();
    return new CancelledException();
  }
}
