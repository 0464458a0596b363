package io.keyjournal.server.jobs;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobType;
import io.keyjournal.api.PurgeResult;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest notes on one job. */
record Notes(
    String id,
    Note.Submitted submitted,
    Note.@Nullable Running running,
    Note.@Nullable Cancelled cancelled,
    Note.@Nullable Ended ended) {

  static Optional<Notes> of(String id, Map<Note.Kind, Note> notes) {
    return Optional.ofNullable((Note.Submitted) notes.get(Note.Kind.SUBMITTED))
        .map(
            submitted ->
                new Notes(
                    id,
                    submitted,
                    (Note.Running) notes.get(Note.Kind.RUNNING),
                    (Note.Cancelled) notes.get(Note.Kind.CANCELLED),
                    (Note.Ended) notes.get(Note.Kind.ENDED)));
  }

  JobType type() {
    return submitted.request().type();
  }

  /** A partial purge is not over: it goes on when its servers return. */
  boolean isWaiting() {
    return ended != null
        && ended.state() == Job.State.PARTIAL
        && ended.result() instanceof PurgeResult purged
        && !purged.unreachable().isEmpty();
  }

  boolean isOpen() {
    return ended == null || isWaiting();
  }

  Job view() {
    Job.State unfinished = running == null ? Job.State.QUEUED : Job.State.RUNNING;
    return new Job(
        id,
        type(),
        ended == null ? unfinished : ended.state(),
        submitted.request(),
        submitted.by(),
        submitted.at(),
        running == null ? null : running.since(),
        ended == null ? null : ended.at(),
        running == null ? null : running.node(),
        running == null ? 0 : running.attempt(),
        running == null || (ended != null && ended.result() != null) ? null : running.step(),
        cancelled != null,
        isWaiting(),
        ended == null ? null : ended.result(),
        ended == null ? null : ended.error());
  }
}
