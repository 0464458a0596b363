package io.keyjournal.api;

import io.keyjournal.core.SnapshotId;
import org.jspecify.annotations.Nullable;

/**
 * Checks every byte.
 *
 * @param snapshot with its parents; by default, every snapshot of the pool
 */
public record VerifyRequest(@Nullable SnapshotId snapshot) implements JobRequest {
  public static final VerifyRequest ALL = new VerifyRequest(null);

  @Override
  public JobType type() {
    return JobType.VERIFY;
  }
}
