package io.keyjournal.sink.restore;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotId;
import io.keyjournal.wire.ServerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** One restore, from the moment its snapshots are chosen and checked. */
final class Restoration implements AutoCloseable {
  /** The servers that are restored from one snapshot, and so share the journal's history since. */
  private record Group(Manifest snapshot, History history, List<Lane> lanes) {}

  private final Job job;
  private final RestoreRequest request;
  private final List<Group> groups = new ArrayList<>();
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Witness> witnesses = new ArrayList<>();
  private final long items;

  Restoration(Job job, List<Chain> chains, Map<Server, List<Server>> targets, ServerPool survey) {
    this.job = job;
    request = job.request();
    items = chains.stream().mapToLong(chain -> chain.part().held()).sum();
    for (Chain chain : chains) {
      Group group = groupOf(chain.snapshot(), targets, survey);
      List<Server> its = targets.getOrDefault(chain.server(), List.of());
      Routes routes =
          new Routes(chain, its, request.placement(), survey, group.history, job.site());
      Lane lane = new Lane(job, chain, routes, group.history);
      group.lanes.add(lane);
      lanes.add(lane);
    }
  }

  private Group groupOf(Manifest snapshot, Map<Server, List<Server>> targets, ServerPool survey) {
    for (Group group : groups) {
      if (group.snapshot.id().equals(snapshot.id())) {
        return group;
      }
    }
    Set<Server> known = new LinkedHashSet<>(targets.keySet());
    targets.values().forEach(known::addAll);
    snapshot.parts().forEach(part -> known.add(part.server()));
    snapshot.unreachable().forEach(down -> known.add(down.server()));
    History history =
        new History(snapshot, request, survey, job.site().directory(List.copyOf(known)));
    Group group = new Group(snapshot, history, new ArrayList<>());
    groups.add(group);
    return group;
  }

  void run(Duration linger, Progress progress) {
    if (job.site().journal().isEmpty()) {
      add(progress);
      return;
    }
    Journal journal = job.site().journal().get();
    if (!request.asTaken()) {
      for (Group group : groups) {
        Witness witness = new Witness(journal, group.snapshot, group.history, group.lanes);
        witnesses.add(witness);
        witness.catchUp(progress);
      }
      refuseIfInDoubt();
    }
    try {
      if (request.asTaken() || request.dryRun()) {
        add(progress);
      } else {
        addFollowing(linger, progress);
      }
    } catch (Follower.LostJournalException e) {
      throw e;
    } catch (KeyJournalException e) {
      conclude(journal, progress);
      throw e;
    }
    conclude(journal, progress);
  }

  /** A gap that came meanwhile is what stopped the adding, if anything did. */
  private void conclude(Journal journal, Progress progress) {
    journalAdded(journal, progress);
    refuseIfInDoubt();
  }

  private void addFollowing(Duration linger, Progress progress) {
    Follower follower =
        new Follower(
            witnesses,
            job.targets(),
            () -> job.tally().restored.sum() > 0 ? linger : Duration.ZERO);
    try {
      add(progress.stoppingWhen(() -> follower.hasFailed() || refusal().isPresent()));
      progress.phase("following the journal", Progress.UNKNOWN_TOTAL);
    } finally {
      // If the follower failed, that is why the adding stopped, and is the failure to report.
      follower.close();
    }
  }

  private void add(Progress progress) {
    progress.phase(request.dryRun() ? "judging items" : "restoring items", items);
    Parallel.forEach(lanes, progress, Lane::restore);
    List<Missing> missing =
        lanes.stream().map(Lane::missing).filter(keys -> !keys.isEmpty()).toList();
    if (!missing.isEmpty()) {
      Witness.traceWriters(job.site().journal().orElseThrow(), missing, progress);
      progress.phase("restoring journaled writers' items", items);
      Parallel.forEach(lanes, progress, Lane::restoreVouched);
    }
    if (!request.dryRun()) {
      countEvicted(progress);
    }
  }

  /** A full cache evicts all the time, so its counter alone does not say whose items went. */
  private void countEvicted(Progress progress) {
    Tally tally = job.tally();
    long atMost = Math.min(tally.restored.sum(), evictions());
    if (atMost > 0) {
      LongAdder absent = new LongAdder();
      progress.phase("counting evicted items", items);
      Parallel.forEach(lanes, progress, (lane, its) -> lane.countAbsent(absent, its));
      long lost = absent.sum() - tally.unexplained.sum() - tally.rejected.sum();
      tally.evicted.add(Math.max(0, Math.min(atMost, lost)));
    }
  }

  /** Last of all, so that the journal never calls an item restored that was then taken back. */
  private void journalAdded(Journal journal, Progress progress) {
    if (request.dryRun() || job.tally().restored.sum() == 0) {
      return;
    }
    progress.phase("journaling restored items", Progress.UNKNOWN_TOTAL);
    Publisher.Batch batch = journal.publisher().batch();

    lanes.forEach(lane -> lane.ledger().describe(request.ignorePurge().isPresent(), batch::add));
    batch.await();
  }

  private Optional<KeyJournalException> refusal() {
    return groups.stream()
        .filter(group -> !request.acceptGaps() && group.snapshot.fence().isPresent())
        .flatMap(
            group ->
                group.history.doubt().map(why -> Restorer.refusal(group.snapshot, why)).stream())
        .findFirst();
  }

  private void refuseIfInDoubt() {
    Optional<KeyJournalException> refusal = refusal();
    long restored = job.tally().restored.sum();
    if (refusal.isPresent()) {
      throw restored == 0
          ? refusal.get()
          : new KeyJournalException(
              "stopped after restoring " + restored + " items: " + refusal.get().getMessage());
    }
  }

  /** Why the journal may not know of every delete since these snapshots. */
  Map<SnapshotId, String> doubts() {
    Map<SnapshotId, String> doubts = new LinkedHashMap<>();
    groups.forEach(
        group -> group.history.doubt().ifPresent(why -> doubts.put(group.snapshot.id(), why)));
    return doubts;
  }

  /** How many items the servers have evicted since the restore began, whosever they were. */
  private long evictions() {
    Map<Server, Long> now = job.targets().askEach(target -> target.opened().evictions());
    return job.targets().answered().entrySet().stream()
        .mapToLong(then -> now.getOrDefault(then.getKey(), 0L) - then.getValue().evictions())
        .filter(evicted -> evicted > 0)
        .sum();
  }

  @Override
  public void close() {
    witnesses.forEach(Witness::close);
    lanes.forEach(Lane::close);
    groups.forEach(group -> group.history.close());
  }
}
