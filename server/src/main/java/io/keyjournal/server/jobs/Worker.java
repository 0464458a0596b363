package io.keyjournal.server.jobs;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobResult;
import io.keyjournal.core.operation.Progress;

/** Does one role's jobs. */
@FunctionalInterface
public interface Worker {
  /**
   * Runs a job, perhaps not for the first time. Its {@code progress} is that of earlier attempts.
   * One that is {@code waiting} has its result so far, and gets the same one back while nothing
   * more can be done.
   */
  JobResult run(Job job, Progress progress);
}
