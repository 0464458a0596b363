package io.keyjournal.index.purge;

import io.keyjournal.api.PurgePreview;
import io.keyjournal.api.PurgeRequest;
import io.keyjournal.api.PurgeResult;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.journal.Journal;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.ServerPool;
import java.util.List;

/**
 * Deletes by pattern: first what the index lists, at once, and then what a crawl still finds,
 * whoever wrote it. Running a purge again is safe. Thread-safe.
 */
public final class Purge {
  /** The phase that follows the checks. */
  public static final String DELETING = "deleting";

  private final KeyIndex index;
  private final Journal journal;
  private final ConnectionSettings settings;
  private final KeyFilter guard;

  /** The guard's filter is {@link KeyFilter#NONE} if no keys are guarded. */
  public Purge(KeyIndex index, Journal journal, ConnectionSettings settings, KeyFilter guard) {
    this.index = index;
    this.journal = journal;
    this.settings = settings;
    this.guard = guard;
  }

  /** Counts the matches on the servers themselves, and changes nothing. */
  public PurgePreview preview(PurgeRequest request, Progress progress) {
    try (PurgeMatches matches = matches(request, servers(), progress)) {
      return MatchCounter.preview(matches);
    }
  }

  /**
   * Returns once the index shows the deletes.
   *
   * @throws KeyJournalException before anything is deleted, if more than the max match, or guarded
   *     keys do without force
   */
  public PurgeResult run(String job, PurgeRequest request, Progress progress) {
    progress.phase(DELETING, check(request, progress));
    return delete(job, matches(request, servers(), progress), !request.asksAboutWriters());
  }

  /**
   * Takes up a purge that was cut short in its {@link #DELETING} phase. It has passed its checks,
   * and must not be left half done for keys written since.
   */
  public PurgeResult resume(String job, PurgeRequest request, Progress progress) {
    progress.phase(DELETING, Progress.UNKNOWN_TOTAL);
    return delete(job, matches(request, servers(), progress), !request.asksAboutWriters());
  }

  /** Ends a purge on the servers that {@link #run} could not reach, and leaves the rest alone. */
  public PurgeResult finish(
      String job, PurgeRequest request, List<Server> servers, Progress progress) {
    progress.phase(DELETING, Progress.UNKNOWN_TOTAL);
    return delete(job, matches(request, servers, progress), false);
  }

  /** Returns the number of matches, if it had to count them. */
  private long check(PurgeRequest request, Progress progress) {
    Long max = request.max();
    try (PurgeMatches matches = matches(request, servers(), progress)) {
      if (max == null && !matches.sparesGuarded() && request.rate() == 0) {
        return Progress.UNKNOWN_TOTAL;
      }
      PurgePreview preview = MatchCounter.preview(matches);
      if (max != null && preview.count() > max) {
        throw new KeyJournalException(
            "nothing was deleted: %d keys match, and the max is %d"
                .formatted(preview.count(), max));
      }
      if (matches.sparesGuarded() && preview.guarded() > 0) {
        throw new KeyJournalException(
            "nothing was deleted: %d of the matching keys are guarded, and need --force"
                .formatted(preview.guarded()));
      }
      return preview.count();
    }
  }

  private PurgeResult delete(String job, PurgeMatches matches, boolean whole) {
    try (matches) {
      return new PurgeDeleter(job, matches, whole, journal.publisher().batch()).run();
    }
  }

  private PurgeMatches matches(PurgeRequest request, List<Server> servers, Progress progress) {
    return new PurgeMatches(index, request, guard, new ServerPool(servers, settings), progress);
  }

  private List<Server> servers() {
    return index.config().servers().servers();
  }
}
