package io.keyjournal.faults;

import io.keyjournal.faults.model.Checker;
import io.keyjournal.faults.model.History;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Violation;
import java.util.List;
import java.util.Map;

/**
 * What a run did and found.
 *
 * @param jobs how many of each type ended in each state
 * @param dropped events that overflowed an app's buffer
 */
record Report(
    History history,
    Checker.Verdict verdict,
    Map<String, Long> jobs,
    long dropped,
    long evictions,
    List<Violation> violations) {
  private static final int MAX_SHOWN = 5;

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    text.append(
        """
          %d faults, %d writes, %d reads, %d events dropped and declared
          values put back: %d by restores, %d by the guard; %d more within the limits
          %d evictions, the floods' own keys included; %d guarded values repaired after one
          jobs: %s
          %d violations
        """
            .formatted(
                history.faults().size(),
                history.writes().size(),
                history.reads().size(),
                dropped,
                verdict.restored(),
                verdict.repaired(),
                verdict.excused(),
                evictions,
                verdict.repairedEvictions(),
                jobs,
                violations.size()));
    for (Promise promise : Promise.values()) {
      violations.stream()
          .filter(violation -> violation.promise() == promise)
          .limit(MAX_SHOWN)
          .forEach(violation -> text.append("    ").append(violation).append('\n'));
    }
    return text.toString();
  }
}
