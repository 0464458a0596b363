package io.keyjournal.server.jobs;

import io.keyjournal.api.JobType;
import io.keyjournal.api.Role;

/** Which role runs each type of job, and how many at once. No type waits for another. */
public final class Lanes {
  private Lanes() {}

  public static Role role(JobType type) {
    return switch (type) {
      case PURGE, RECONCILE -> Role.INDEX;
      case SNAPSHOT, RESTORE, VERIFY -> Role.SINK;
    };
  }

  static int width(JobType type) {
    return switch (type) {
      // A slow purge must not hold up an urgent one.
      case PURGE -> Integer.MAX_VALUE;
      case RESTORE -> 4;
      case RECONCILE, SNAPSHOT, VERIFY -> 1;
    };
  }
}
