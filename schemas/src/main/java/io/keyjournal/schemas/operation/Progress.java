package io.keyjournal.schemas.operation;

/** Hears how far an operation has come, and can ask it to stop. Called from any thread. */
public interface Progress {
  long UNKNOWN_TOTAL = -1;

  Progress NONE =
      new Progress() {
        @Override
        public void phase(String name, long total) {}

        @Override
        public void advance(long steps) {}

        @Override
        public boolean isCancelled() {
          return false;
        }
      };

  /** Starts counting from zero towards a total, which may be an estimate or unknown. */
  void phase(String name, long total);

  /** Counts finished steps. Call it for batches, not for each item. */
  void advance(long steps);

  boolean isCancelled();

  default void stopIfCancelled() {
    if (isCancelled()) {
      throw new CancelledException();
    }
  }
}
