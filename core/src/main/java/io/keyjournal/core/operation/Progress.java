package io.keyjournal.core.operation;

/** Hears how far an operation has come, and can ask it to stop. Called from any thread. */
public interface Progress {
  long UNKNOWN_TOTAL = -1;

  Progress NONE = () -> false;

  /** Starts counting from zero towards a total, which may be an estimate or unknown. */
  default void phase(String name, long total) {}

  /** Counts finished steps. Call it for batches, not for each item. */
  default void advance(long steps) {}

  boolean isCancelled();

  default void stopIfCancelled() {
    if (isCancelled()) {
      throw new CancelledException();
    }
  }
}
