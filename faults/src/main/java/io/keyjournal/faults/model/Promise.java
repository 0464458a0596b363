package io.keyjournal.faults.model;

import io.keyjournal.faults.model.Promise.Violation;

/** What a run checks. */
public enum Promise {
  APP_COMES_FIRST,
  MEMCACHED_COMES_SECOND,
  BYTES_ARE_BYTES,
  DEADLINES_HOLD,
  LIVE_DATA_WINS,
  NO_GHOSTS,
  WHOLE_OR_ABSENT,
  CLOSED_BY_DEFAULT,
  /** A guarded value that the vault has is there for the app, whatever memcached loses. */
  GUARD_REPAIRS,
  /** Once the faults end, the nodes recover, and the index and the standbys equal the servers. */
  THINGS_SETTLE;

  public Violation brokenBy(String evidence) {
    return new Violation(this, evidence);
  }

  /** A broken promise, and what shows it. */
  public record Violation(Promise promise, String evidence) {
    @Override
    public String toString() {
      return promise + ": " + evidence;
    }
  }

  /** A violation after which a run cannot go on. */
  public static final class BrokenPromiseException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BrokenPromiseException(Violation violation) {
      super(violation.toString());
    }
  }
}
