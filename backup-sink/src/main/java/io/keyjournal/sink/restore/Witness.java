package io.keyjournal.sink.restore;

import io.keyjournal.core.Printable;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.sink.store.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Reads the journal from one snapshot on into its history, and tells its lanes what comes late. */
final class Witness implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);

  private final Journal journal;
  private final History history;
  private final List<Lane> lanes;
  private final JournalReader reader;

  /** A marker comes once for each partition, and its first copy is applied to all keys. */
  private final Set<Event> reviewed = new HashSet<>();

  /** Where there is no usable fence, only clocks can tell which events came after the snapshot. */
  private final long notBefore;

  Witness(Journal journal, Manifest snapshot, History history, List<Lane> lanes) {
    this.journal = journal;
    this.history = history;
    this.lanes = lanes;
    Fence end = journal.end();
    Optional<Fence> fence =
        snapshot
            .fence()
            .filter(since -> since.topicId().equals(end.topicId()) && end.distanceTo(since) == 0)
            .map(since -> widened(since, end.partitions()));
    notBefore =
        fence.isPresent()
            ? Long.MIN_VALUE
            : Collections.min(List.of(snapshot.startedAt(), snapshot.finishedAt())).toEpochMilli();
    reader = journal.read(fence.orElseGet(journal::start));
  }

  private static Fence widened(Fence fence, int partitions) {
    List<Long> offsets = new ArrayList<>(fence.offsets());
    offsets.addAll(Collections.nCopies(partitions - fence.partitions(), 0L));
    return new Fence(fence.topicId(), offsets);
  }

  /** When a purge began: the time of its first event. */
  static Instant startOfPurge(Journal journal, String job, Progress progress) {
    AtomicLong first = new AtomicLong(Long.MAX_VALUE);
    readAll(
        journal,
        progress,
        (partition, event) -> {
          if ((event instanceof Marker.Purge purge && purge.job().equals(job))
              || (event instanceof Command.PurgeDelete delete && delete.job().equals(job))) {
            first.accumulateAndGet(event.time(), Math::min);
          }
        });
    if (first.get() == Long.MAX_VALUE) {
      throw new BadInputException(
          "the journal knows no purge with the job id '" + Printable.of(job) + "'");
    }
    return Instant.ofEpochMilli(first.get());
  }

  /** Finds out which of the missing items were written by apps that journal. */
  static void traceWriters(Journal journal, List<Missing> missing, Progress progress) {
    readAll(
        journal,
        progress,
        (partition, event) -> {
          if (event instanceof Command command) {
            missing.forEach(items -> items.hear(command));
          }
        });
  }

  private static void readAll(Journal journal, Progress progress, JournalReader.Handler handler) {
    Fence start = journal.start();
    Fence end = journal.end();
    progress.phase("searching the journal", start.distanceTo(end));
    try (JournalReader whole = journal.read(start)) {
      whole.readTo(end, handler, progress);
    }
  }

  /** Reads up to the present, before anything is added. */
  void catchUp(Progress progress) {
    Fence end = journal.end();
    progress.phase("reading the journal", reader.position().distanceTo(end));
    reader.readTo(end, (partition, event) -> record(event), progress);
  }

  /** Handles the events that are ready. */
  void poll(TargetConnections connections) {
    reader.poll(POLL, (partition, event) -> review(event, connections));
  }

  /** Handles every event up to the present. Unlike a poll, it fails if Kafka is down. */
  void drain(TargetConnections connections) {
    reader.readTo(journal.end(), (partition, event) -> review(event, connections), Progress.NONE);
  }

  private void record(Event event) {
    if (event.time() >= notBefore) {
      history.add(event);
    }
  }

  private void review(Event event, TargetConnections connections) {
    record(event);
    if (event instanceof KeyEvent keyed) {
      lanes.forEach(lane -> lane.ledger().review(keyed.key(), connections));
    } else if ((event instanceof Marker.Purge || event instanceof Marker.Flush)
        && reviewed.add(event)) {
      lanes.forEach(lane -> lane.ledger().reviewAll(connections));
    }
  }

  @Override
  public void close() {
    reader.close();
  }
}
