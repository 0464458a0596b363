package io.keyjournal.server.jobs;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobRequest;
import io.keyjournal.api.JobResult;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One record of the jobs topic, under the key {@code v1/<job>/<kind>}. The kinds have keys of their
 * own so that no writer can undo another's note, even after compaction.
 */
sealed interface Note {
  /** The kinds of note. */
  enum Kind {
    SUBMITTED(Submitted.class),
    RUNNING(Running.class),
    CANCELLED(Cancelled.class),
    ENDED(Ended.class);

    final Class<? extends Note> type;

    Kind(Class<? extends Note> type) {
      this.type = type;
    }

    static Kind of(Note note) {
      return Arrays.stream(values()).filter(k -> k.type.isInstance(note)).findFirst().orElseThrow();
    }
  }

  /**
   * The first note of a job.
   *
   * @param schedule what asked for it, if no caller did
   */
  record Submitted(JobRequest request, String by, @Nullable String schedule, Instant at)
      implements Note {}

  record Running(String node, int attempt, Instant since, Job.@Nullable Step step)
      implements Note {}

  record Cancelled(String by, Instant at) implements Note {}

  record Ended(Job.State state, Instant at, @Nullable JobResult result, @Nullable String error)
      implements Note {}
}
