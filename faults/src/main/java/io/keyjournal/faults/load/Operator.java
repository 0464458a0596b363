package io.keyjournal.faults.load;

import io.keyjournal.api.Job;
import io.keyjournal.api.JobType;
import io.keyjournal.api.PurgeRequest;
import io.keyjournal.api.RestoreRequest;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.core.Glob;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.faults.deployment.Workers;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Span;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks for snapshots, restores and purges, whatever state the deployment is in. */
public final class Operator {
  private static final List<Glob> NEVER_RESTORED =
      Stream.concat(
              KeyFamily.ALL.stream().filter(f -> !f.isRestored()).map(KeyFamily::glob),
              Stream.of(KeyFamily.FILLER + "*"))
          .map(Glob::parse)
          .toList();

  private final PoolApi service;

  public Operator(PoolApi service) {
    this.service = service;
  }

  /** Each kind of job goes at its own pace, so they overlap. */
  public void keepBusy(Workers workers, Random seeds) {
    for (Consumer<Random> job :
        List.<Consumer<Random>>of(this::someSnapshot, this::someRestore, this::somePurge)) {
      Random random = new Random(seeds.nextLong());
      workers.repeat(() -> random.nextInt(500, 5000), () -> attempt(() -> job.accept(random)));
    }
  }

  /** A request that is refused may still become a job, which the list of jobs then shows. */
  static void attempt(Runnable request) {
    try {
      request.run();
    } catch (UnavailableException refused) {
      // Faults make that a right answer.
    }
  }

  private void someSnapshot(Random random) {
    snapshot(random.nextBoolean(), someRate(random));
  }

  public void snapshot(boolean incremental, int rate) {
    service.run(new SnapshotRequest(List.of(), List.of(), incremental, rate));
  }

  /** An older snapshot holds more that must not come back. */
  private void someRestore(Random random) {
    List<SnapshotList.Snapshot> taken = service.snapshots();
    int back = Math.min(random.nextInt(-4, 6), taken.size() - 1);
    restore(back > 0 ? taken.get(back).id() : null, someRate(random));
  }

  public void restore(@Nullable SnapshotId snapshot, int rate) {
    service.run(
        RestoreRequest.builder()
            .snapshot(snapshot)
            .keys(List.of(), NEVER_RESTORED)
            .rate(rate)
            .build());
  }

  private void somePurge(Random random) {
    KeyFamily family = KeyFamily.ALL.get(random.nextInt(KeyFamily.ALL.size()));
    String glob = family.glob() + random.nextInt(10);
    int rate = random.nextBoolean() ? 0 : 10;
    service.run(PurgeRequest.of(glob, null, rate, true));
  }

  /** A slow job is the likelier to meet a fault half way. */
  private static int someRate(Random random) {
    return random.nextBoolean() ? 0 : 300;
  }

  /** Puts the purges and restores that the service has run into the history. */
  public static void note(List<Job> jobs, HistoryLog notes) {
    long id = Long.MIN_VALUE;
    for (Job job : jobs) {
      long start = job.createdAt().toEpochMilli();
      long end = Span.of(job.finishedAt()).to();
      boolean whole = job.state() == Job.State.DONE;
      if (job.request() instanceof PurgeRequest purge) {
        Outcome outcome = whole ? Outcome.APPLIED : Outcome.UNKNOWN;
        notes.add(
            new Write(
                id++,
                Write.PURGE,
                Op.DELETE,
                purge.match().get(0).toString(),
                0,
                start,
                end,
                outcome));
      } else if (job.type() == JobType.RESTORE) {
        notes.add(new Restore(job.id(), start, end, whole));
      }
    }
  }
}
