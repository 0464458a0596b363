package io.keyjournal.server.metrics;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobType;
import java.util.List;

/** Metrics on the jobs that the pool still keeps. */
public final class JobMetrics {
  private JobMetrics() {}

  /** The jobs are given newest first. */
  public static void report(List<Job> jobs, Samples samples) {
    for (JobType type : JobType.values()) {
      Samples of = samples.with("type", type.toString());
      List<Job> ofType = jobs.stream().filter(job -> job.type() == type).toList();
      for (Job.State state : Job.State.values()) {
        of.with("state", state.toString())
            .gauge(
                "jobs",
                "Jobs that are kept",
                ofType.stream().filter(j -> j.state() == state).count());
      }
      of.gauge(
          "job_last_failed",
          "Whether the latest finished job of the type failed",
          ofType.stream()
              .map(Job::state)
              .filter(Job.State::isFinished)
              .limit(1)
              .anyMatch(Job.State.FAILED::equals));
    }
  }
}
