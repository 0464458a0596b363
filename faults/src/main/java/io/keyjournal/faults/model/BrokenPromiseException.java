package io.keyjournal.faults.model;

/** A violation after which a run cannot go on. */
public final class BrokenPromiseException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BrokenPromiseException(Violation violation) {
    super(violation.toString());
  }
}
