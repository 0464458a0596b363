package io.keyjournal.faults.load;

import io.keyjournal.api.Job;
import io.keyjournal.api.PurgeRequest;
import io.keyjournal.api.RestoreRequest;
import io.keyjournal.api.RestoreResult;
import io.keyjournal.api.SnapshotList;
import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.core.Glob;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.Workers;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Span;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks for snapshots, restores, purges and their undoing, whatever state the deployment is in. */
public final class Operator {
  private static final List<Glob> NEVER_RESTORED =
      Deployment.NEVER_RESTORED.stream().map(Glob::parse).toList();

  private final PoolApi service;

  public Operator(PoolApi service) {
    this.service = service;
  }

  /** Each kind of job goes at its own pace, so they overlap. */
  public void keepBusy(Workers workers, Random seeds) {
    for (Consumer<Random> job :
        List.<Consumer<Random>>of(this::someSnapshot, this::someRestore, this::somePurge)) {
      Random random = new Random(seeds.nextLong());
      workers.repeat(() -> random.nextInt(500, 7000), () -> attempt(() -> job.accept(random)));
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
    service.run(restore().snapshot(snapshot).rate(rate).build());
  }

  private static RestoreRequest.Builder restore() {
    return RestoreRequest.builder().keys(List.of(), NEVER_RESTORED);
  }

  /** Some are cancelled part way, some are repeated, and some are undone after either. */
  private void somePurge(Random random) {
    KeyFamily family = KeyFamily.ALL.get(random.nextInt(KeyFamily.ALL.size()));
    String glob = family.glob() + random.nextInt(10);
    int rate = random.nextBoolean() ? 0 : 10;
    PurgeRequest request = PurgeRequest.of(glob, null, rate, true);
    Job purge = service.submit(request);
    if (random.nextInt(3) == 0) {
      Threads.sleep(random.nextInt(1000));
      service.cancel(purge);
    }
    service.await(purge);
    if (random.nextInt(4) == 0) {
      Job again = service.run(request);
      purge = random.nextBoolean() ? purge : again;
    }
    if (family.isRestored() && random.nextBoolean()) {
      service.run(restore().ignorePurge(purge.id()).build());
    }
  }

  /** A slow job is the likelier to meet a fault half way. */
  private static int someRate(Random random) {
    return random.nextBoolean() ? 0 : 300;
  }

  /** The purges among the jobs, as writes. */
  public static List<Write> purges(List<Job> jobs) {
    List<Write> purges = new ArrayList<>();
    for (Job job : jobs) {
      if (job.request() instanceof PurgeRequest purge) {
        purges.add(
            new Write(
                writeId(job.id()),
                Write.PURGE,
                Op.DELETE,
                purge.match().get(0).toString(),
                0,
                job.createdAt().toEpochMilli(),
                Span.of(job.finishedAt()).to(),
                job.state() == Job.State.DONE ? Outcome.APPLIED : Outcome.UNKNOWN));
      }
    }
    return purges;
  }

  /** No call has a negative id. */
  private static long writeId(String purge) {
    return UUID.nameUUIDFromBytes(purge.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits()
        | Long.MIN_VALUE;
  }

  public static List<Restore> restores(List<Job> jobs, Deployment deployment) {
    List<Restore> restores = new ArrayList<>();
    for (Job job : jobs) {
      if (job.request() instanceof RestoreRequest request) {
        String undoes = request.ignorePurge();
        restores.add(
            new Restore(
                job.id(),
                job.createdAt().toEpochMilli(),
                Span.of(job.finishedAt()).to(),
                KeyFamily.SERVERS.stream()
                    .filter(
                        server ->
                            request.server().isEmpty()
                                || request.server().contains(deployment.cache(server).name()))
                    .toList(),
                endingOf(job),
                job.attempts(),
                job.result() instanceof RestoreResult result ? result.notes() : List.of(),
                undoes == null ? null : writeId(undoes),
                isRefill(job)));
      }
    }
    return restores;
  }

  public static boolean isRefill(Job job) {
    return job.id().startsWith("refill-");
  }

  private static Restore.Ending endingOf(Job job) {
    if (job.state() == Job.State.DONE) {
      return Restore.Ending.WHOLE;
    }
    return job.state() == Job.State.PARTIAL
            && job.result() instanceof RestoreResult result
            && result.unreachable().isEmpty()
        ? Restore.Ending.PARTIAL
        : Restore.Ending.BROKEN_OFF;
  }
}
