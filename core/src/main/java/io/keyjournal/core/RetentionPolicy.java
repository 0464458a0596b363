package io.keyjournal.core;

import io.keyjournal.core.operation.BadInputException;
import java.time.Duration;

/**
 * Which snapshots stay: those that either rule keeps, with all that they build on.
 *
 * @param keepLast how many good snapshots of each server
 * @param keepFor every snapshot up to this age; zero for no such rule
 */
public record RetentionPolicy(int keepLast, Duration keepFor) {
  public RetentionPolicy {
    if (keepLast < 1) {
      throw new BadInputException("retention must keep at least 1 snapshot, not " + keepLast);
    }
    if (keepFor.isNegative()) {
      throw new BadInputException("retention cannot keep snapshots for a negative time");
    }
  }
}
