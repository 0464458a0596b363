package io.keyjournal.sink.dump;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Lease;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.sink.store.Contents;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.PartWriter;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.SnapshotWriter;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** Makes a snapshot of a dump file: of all of it, or if any of it is wrong, of none. */
public final class DumpImport {

  /** The server is the one that a restore will put the items on. A {@code .gz} is unpacked. */
  public record Request(Path file, Pool pool, Server server) {}

  /** The expired items are among the {@code items}; no restore will put them back. */
  public record Result(SnapshotId id, long items, long expired, long bytes) {}

  private final SnapshotStore store;
  private final Clock clock;

  public DumpImport(SnapshotStore store, Clock clock) {
    this.store = store;
    this.clock = clock;
  }

  public Result run(Request request, Progress progress) {
    Path file = request.file;
    // Unlike a channel's stream, this one can read a pipe.
    try (InputStream raw = new FileInputStream(file.toFile());
        InputStream in =
            file.toString().endsWith(".gz") ? new GZIPInputStream(raw, 1 << 16) : raw) {
      DumpReader dump = new DumpReader(in, file.toString(), clock.millis());
      if (!dump.next()) {
        throw new KeyJournalException(file + " holds no items: the dump may have failed");
      }
      store.clearRemains();
      return store(dump, request, takenAt(file), progress);
    } catch (IOException e) {
      throw new KeyJournalException("cannot read " + file + ": " + Causes.describe(e), e);
    }
  }

  /** An old dump must not pass for the latest snapshot, so it is as old as its file. */
  private Instant takenAt(Path file) throws IOException {
    Instant now = clock.instant();
    Instant changed = Files.isRegularFile(file) ? Files.getLastModifiedTime(file).toInstant() : now;
    return (changed.isBefore(now) ? changed : now).truncatedTo(ChronoUnit.MILLIS);
  }

  private Result store(DumpReader dump, Request request, Instant takenAt, Progress progress)
      throws IOException {
    SnapshotId id = SnapshotId.unique(takenAt);
    try (SnapshotWriter snapshot = store.begin(id);
        PartWriter writer = snapshot.part(request.server)) {
      long expired = copy(dump, writer, progress);
      Contents contents = writer.finish();
      Part part =
          new Part(request.server, Part.UNKNOWN_RUN, 0, contents.items(), false, false, contents);
      Manifest manifest =
          new Manifest(
              id,
              request.pool,
              takenAt,
              takenAt,
              KeyFilter.ALL,
              Optional.empty(),
              Optional.empty(),
              false,
              List.of(part),
              List.of());
      if (!snapshot.commit(manifest)) {
        throw new KeyJournalException("a snapshot " + id + " exists: import the file again");
      }
      return new Result(id, manifest.items(), expired, manifest.bytes());
    }
  }

  /** Returns how many of the items have expired. */
  private long copy(DumpReader dump, PartWriter writer, Progress progress) throws IOException {
    progress.phase("importing", Progress.UNKNOWN_TOTAL);
    long now = clock.millis();
    ProgressCounter steps = new ProgressCounter(progress);
    long expired = 0;
    do {
      SnapshotEntry item = dump.entry();
      if (!Lease.is(item.flags(), item.valueBuffer(), item.valueOffset(), item.valueLength())) {
        writer.write(item);
        expired += item.deadline().hasPassed(now) ? 1 : 0;
      }
      steps.step();
    } while (dump.next());
    steps.report();
    return expired;
  }
}
