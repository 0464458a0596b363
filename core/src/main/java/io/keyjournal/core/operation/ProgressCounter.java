package io.keyjournal.core.operation;

/** Passes one thread's items on to a {@link Progress} in batches, and stops it if asked to. */
public final class ProgressCounter {
  private static final int BATCH = 2048;

  /** Under a low rate limit a whole batch would take minutes. */
  private static final long BATCH_NANOS = 100_000_000;

  private final Progress progress;
  private int counted;
  private int checkEvery = 1;
  private long reportedAt = System.nanoTime();

  public ProgressCounter(Progress progress) {
    this.progress = progress;
  }

  /** Counts an item. */
  public void step() {
    if (++counted >= checkEvery) {
      report();
      long now = System.nanoTime();
      checkEvery = now - reportedAt < BATCH_NANOS ? Math.min(BATCH, checkEvery * 2) : 1;
      reportedAt = now;
    }
  }

  public void report() {
    progress.advance(counted);
    counted = 0;
    progress.stopIfCancelled();
  }
}
