package io.keyjournal.replication.mirror;

import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.replication.follow.Changes;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Reads the journal in rounds, and has the lanes apply each. */
final class Follower implements AutoCloseable {
  /** The longest that a quiet journal keeps the servers from being looked at. */
  private static final Duration ROUND = Duration.ofMillis(100);

  /** Each round asks the servers for their stats, which a busy journal must not make a flood. */
  private static final Duration SHORTEST_ROUND = Duration.ofMillis(25);

  private final MirrorRequest request;
  private final Journal journal;
  private final Lanes lanes;
  private final Lag lag;
  private final Progress progress;
  private final ServerDirectory sources;
  private final ServerDirectory standbys;
  private JournalReader reader;

  /** The place up to which every standby has every change. */
  private Fence applied;

  /** Starts at the journal's present end. */
  Follower(MirrorRequest request, Journal journal, Lanes lanes, Lag lag, Progress progress) {
    this.request = request;
    this.journal = journal;
    this.lanes = lanes;
    this.lag = lag;
    this.progress = progress;
    sources = request.directoryOf(request.standbys().keySet());
    standbys = request.directoryOf(request.standbys().values());
    applied = journal.end();
    reader = journal.read(applied);
  }

  /** Copies the pool, then applies what was journaled meanwhile. */
  void start() {
    try (Changes none = new Changes(sources, request.filter())) {
      lanes.each(lane -> lane.follow(none, progress));
    }
    lanes.requireOneWorking();
    round(Duration.ZERO);
  }

  /** Ends only by an exception. */
  void follow() {
    while (true) {
      long start = System.nanoTime();
      round(ROUND);
      LockSupport.parkNanos(SHORTEST_ROUND.toNanos() - (System.nanoTime() - start));
    }
  }

  private void round(Duration wait) {
    apply(wait);
    Optional<MirrorStoppedException> stop = lanes.stop();
    if (stop.isPresent()) {
      // Finding the reason may have taken a timeout, in which the journal went on.
      apply(Duration.ZERO);
      throw stop.get();
    }
  }

  private void apply(Duration wait) {
    progress.stopIfCancelled();
    try (Changes changes = new Changes(sources, request.filter())) {
      JournalReader.Handler handler =
          (partition, event) -> {
            noteIfForStandby(event);
            changes.accept(partition, event);
          };
      long readAt = 0;
      try {
        reader.poll(wait, handler);
        readAt = System.nanoTime();
        readToEnd(handler);
        lag.kafkaProblem(null);
      } catch (UnavailableException e) {
        lag.kafkaProblem(e.getMessage());
      }
      lanes.each(lane -> lane.follow(changes, progress));
      if (lag.kafkaProblem().isEmpty() && lanes.problems().isEmpty() && lanes.stop().isEmpty()) {
        lag.levelAt(readAt);
        applied = reader.position();
        lag.behindBy(0);
      }
    }
  }

  private void readToEnd(JournalReader.Handler handler) {
    Fence end = journal.end();
    Fence position = reader.position();
    lag.behindBy(applied.distanceTo(end));
    if (end.topicId().equals(position.topicId()) && end.partitions() == position.partitions()) {
      // Progress counts keys, not events.
      reader.readTo(end, handler, () -> progress.isCancelled());
    } else {
      reader.close();
      reader = journal.read(end);
      long now = System.currentTimeMillis();
      handler.accept(0, new Marker.Gap("the topic has changed", 0, 0, now, "mirror"));
    }
  }

  /** A purge reaches every listed server, and is no sign that apps have moved. */
  private void noteIfForStandby(Event event) {
    if (event instanceof Command command && !(command instanceof Command.PurgeDelete)) {
      standbys.find(command.server()).ifPresent(lanes::appUses);
    }
  }

  @Override
  public void close() {
    reader.close();
  }
}
