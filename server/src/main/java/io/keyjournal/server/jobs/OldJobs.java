package io.keyjournal.server.jobs;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses the finished jobs to forget, so that the board stays small whatever is scheduled. */
final class OldJobs {
  static final int KEPT_OF_A_TYPE = 500;
  static final int KEPT_OF_A_SCHEDULE = 20;

  private OldJobs() {}

  /** The jobs are given oldest first. */
  static List<Notes> among(List<Notes> jobs, Instant endedBefore) {
    Map<String, Integer> newer = new HashMap<>();
    List<Notes> old = new ArrayList<>();
    for (int i = jobs.size() - 1; i >= 0; i--) {
      Notes job = jobs.get(i);
      Note.Ended ended = job.ended();
      if (ended == null || job.isWaiting()) {
        continue;
      }
      String schedule = job.submitted().schedule();
      int rank = newer.merge(job.type() + " " + schedule, 1, Integer::sum);
      if (ended.at().isBefore(endedBefore)
          || rank > (schedule == null ? KEPT_OF_A_TYPE : KEPT_OF_A_SCHEDULE)) {
        old.add(job);
      }
    }
    return old;
  }
}
