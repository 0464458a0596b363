package io.keyjournal.faults.model;

/** A broken promise, and what shows it. */
public record Violation(Promise promise, String evidence) {
  @Override
  public String toString() {
    return promise + ": " + evidence;
  }
}
