package io.keyjournal.replication.mirror;

import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.journal.Changes;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.replication.mirror.MirrorRequest.Mode;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.wire.RateLimit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

/** One run of a mirror. It reads the journal in rounds, which all pairs apply side by side. */
public final class Mirror {
  /** The longest that a quiet journal keeps the servers from being looked at. */
  private static final Duration ROUND = Duration.ofMillis(100);

  /** Each round asks the servers for their stats, which a busy journal must not make a flood. */
  private static final Duration SHORTEST_ROUND = Duration.ofMillis(25);

  private final MirrorRequest request;
  private final Optional<Journal> journal;
  private final ServerDirectory sources;
  private final ServerDirectory standbys;
  private final MirrorCounts counts = new MirrorCounts();
  private final List<MirroredPair> pairs;

  /** The standbys hold every change that was journaled before this moment. */
  private volatile long levelAtNanos = System.nanoTime();

  private volatile long unappliedEvents;
  private volatile Optional<String> kafkaProblem = Optional.empty();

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
    sources = ServerDirectory.among(request.standbys().keySet(), request.aliases());
    standbys = ServerDirectory.among(request.standbys().values(), request.aliases());
    RateLimit rate = RateLimit.perSecond(request.rate());
    pairs =
        request.standbys().entrySet().stream()
            .map(pair -> new MirroredPair(pair.getKey(), pair.getValue(), request, rate, counts))
            .toList();
  }

  /**
   * Copies the pool. In {@link Mode#FOLLOW} it goes on until it is cancelled.
   *
   * @throws MirrorStoppedException if a source restarts, or something else writes to a standby
   */
  public MirrorStatus run(Progress progress) {
    try {
      progress.phase(
          "copying", Parallel.map(pairs, MirroredPair::size).stream().reduce(0L, Long::sum));
      if (journal.isPresent()) {
        follow(journal.get(), progress);
      } else {
        Parallel.forEach(pairs, pair -> pair.copy(progress));
        requireOneWorking();
      }
    } finally {
      pairs.forEach(MirroredPair::close);
    }
    return status();
  }

  /** Copies the pool, then applies what was journaled meanwhile, and then what comes. */
  private void follow(Journal events, Progress progress) {
    try (JournalReader reader = events.read(events.end());
        Changes none = new Changes(sources, request.filter())) {
      Parallel.forEach(pairs, pair -> pair.follow(none, progress));
      requireOneWorking();
      round(reader, Duration.ZERO, progress);
      if (request.mode() == Mode.FOLLOW) {
        progress.phase("following", Progress.UNKNOWN_TOTAL);
        while (true) {
          long start = System.nanoTime();
          round(reader, ROUND, progress);
          LockSupport.parkNanos(SHORTEST_ROUND.toNanos() - (System.nanoTime() - start));
        }
      }
    }
  }

  /** If not one pair works from the start, the addresses are more likely wrong than all down. */
  private void requireOneWorking() {
    List<String> problems = all(MirroredPair::problem);
    if (problems.size() == pairs.size()) {
      throw new UnavailableException(problems.get(0));
    }
  }

  private void round(JournalReader reader, Duration wait, Progress progress) {
    apply(reader, wait, progress);
    List<MirrorStoppedException> stops = all(MirroredPair::stop);
    if (!stops.isEmpty()) {
      // Finding the reason may have taken a timeout, in which the journal went on.
      apply(reader, Duration.ZERO, progress);
      throw stops.get(0);
    }
  }

  private void apply(JournalReader reader, Duration wait, Progress progress) {
    progress.stopIfCancelled();
    try (Changes changes = new Changes(sources, request.filter())) {
      JournalReader.Handler handler =
          (partition, event) -> {
            noteIfForStandby(event);
            changes.accept(partition, event);
          };
      Fence before = reader.position();
      long readAt = 0;
      try {
        reader.poll(wait, handler);
        readAt = System.nanoTime();
        // Progress counts keys, not events.
        reader.catchUp(handler, () -> progress.isCancelled());
        kafkaProblem = Optional.empty();
      } catch (UnavailableException e) {
        kafkaProblem = Optional.ofNullable(e.getMessage());
      }
      long unapplied = unappliedEvents + before.distanceTo(reader.position());
      unappliedEvents = unapplied;
      Parallel.forEach(pairs, pair -> pair.follow(changes, progress));
      if (kafkaProblem.isEmpty()
          && all(MirroredPair::problem).isEmpty()
          && all(MirroredPair::stop).isEmpty()) {
        unappliedEvents = 0;
        levelAtNanos = readAt;
      }
    }
  }

  /** A purge reaches every listed server, and is no sign that apps have moved. */
  private void noteIfForStandby(Event event) {
    if (event instanceof Command command && !(command instanceof Command.PurgeDelete)) {
      standbys.find(command.server()).ifPresent(used -> pairs.forEach(pair -> pair.appUses(used)));
    }
  }

  private <T> List<T> all(Function<MirroredPair, Optional<T>> fact) {
    return pairs.stream().flatMap(pair -> fact.apply(pair).stream()).toList();
  }

  /** How far it has come. Any thread may ask, at any time. */
  public MirrorStatus status() {
    return counts.status(
        Duration.ofNanos(System.nanoTime() - levelAtNanos),
        unappliedEvents,
        Stream.of(
                all(MirroredPair::problem),
                all(MirroredPair::shortfall),
                kafkaProblem.stream().toList())
            .flatMap(List::stream)
            .toList());
  }
}
