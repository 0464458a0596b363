package io.keyjournal.replication.mirror;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.journal.Journal;
import io.keyjournal.replication.mirror.MirrorRequest.Mode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One run of a mirror. */
public final class Mirror {
  private final MirrorRequest request;
  private final Optional<Journal> journal;
  private final Tally tally = new Tally();
  private final Lag lag = new Lag();
  private final Lanes lanes;

  /** The journal stays the caller's to close. */
  public Mirror(MirrorRequest request, Optional<Journal> journal) {
    if (request.mode() == Mode.FOLLOW && journal.isEmpty()) {
      throw new BadInputException(
          "a mirror follows the journal, so it needs --kafka; --once only copies");
    }
    if (request.mode() == Mode.FILL && journal.isPresent()) {
      throw new BadInputException(
          "--keep-existing changes nothing that is on a standby, so it cannot follow --kafka");
    }
    this.request = request;
    this.journal = journal;
    lanes = new Lanes(request, tally);
  }

  /**
   * Copies the pool. In {@link Mode#FOLLOW} it goes on until it is cancelled.
   *
   * @throws MirrorStoppedException if a source restarts, or something else writes to a standby
   */
  public MirrorStatus run(Progress progress) {
    try (lanes) {
      progress.phase("copying", lanes.size());
      if (journal.isPresent()) {
        follow(journal.get(), progress);
      } else {
        lanes.each(lane -> lane.copy(progress));
        lanes.requireOneWorking();
      }
    }
    return status();
  }

  private void follow(Journal events, Progress progress) {
    try (Follower follower = new Follower(request, events, lanes, lag, progress)) {
      follower.start();
      if (request.mode() == Mode.FOLLOW) {
        progress.phase("following", Progress.UNKNOWN_TOTAL);
        follower.follow();
      }
    }
  }

  /** How far it has come. Any thread may ask, at any time. */
  public MirrorStatus status() {
    return tally.status(
        lag.time(),
        lag.events(),
        Stream.of(lanes.problems(), lanes.shortfalls(), lag.kafkaProblem().stream().toList())
            .flatMap(List::stream)
            .toList());
  }
}
