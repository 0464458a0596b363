package io.keyjournal.sink.restore;

import io.keyjournal.api.RestoreRequest;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Manifest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** One restore, from the moment its snapshots are chosen and checked. */
final class RestoreRun implements AutoCloseable {
  /** The servers that are restored from one snapshot, and so share the journal's history since. */
  private record Group(Manifest snapshot, SnapshotHistory history, List<ServerRestore> servers) {}

  private final RestoreContext context;
  private final RestoreRequest request;
  private final List<Group> groups = new ArrayList<>();
  private final List<ServerRestore> servers = new ArrayList<>();
  private final List<RestoreFollower> followers = new ArrayList<>();
  private final long items;

  RestoreRun(RestoreContext context, List<Chain> chains, Map<Server, List<Server>> targets) {
    this.context = context;
    request = context.request();
    items = chains.stream().mapToLong(chain -> chain.part().held()).sum();
    for (Chain chain : chains) {
      Group group = groupOf(chain.snapshot(), targets);
      List<Server> its = targets.getOrDefault(chain.server(), List.of());
      Destinations destinations = new Destinations(chain, its, context, group.history);
      ServerRestore each = new ServerRestore(context, chain, destinations, group.history);
      group.servers.add(each);
      servers.add(each);
    }
  }

  private Group groupOf(Manifest snapshot, Map<Server, List<Server>> targets) {
    for (Group group : groups) {
      if (group.snapshot.id().equals(snapshot.id())) {
        return group;
      }
    }
    Set<Server> known = new LinkedHashSet<>(targets.keySet());
    targets.values().forEach(known::addAll);
    snapshot.parts().forEach(part -> known.add(part.server()));
    snapshot.unreachable().forEach(down -> known.add(down.server()));
    SnapshotHistory history =
        new SnapshotHistory(snapshot, context, context.site().directory(List.copyOf(known)));
    Group group = new Group(snapshot, history, new ArrayList<>());
    groups.add(group);
    return group;
  }

  void run(Duration linger, Progress progress) {
    if (context.site().journal().isEmpty()) {
      add(progress);
      return;
    }
    Journal journal = context.site().journal().get();
    if (!request.asTaken()) {
      for (Group group : groups) {
        RestoreFollower follower =
            new RestoreFollower(
                journal,
                group.snapshot,
                group.history,
                group.servers.stream().map(ServerRestore::added).toList());
        followers.add(follower);
        follower.catchUp(progress);
      }
      refuseIfInDoubt();
    }
    try {
      if (request.asTaken() || request.dryRun()) {
        add(progress);
      } else {
        addFollowing(linger, progress);
      }
    } catch (RestoreFollower.LostJournalException e) {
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

  /** The linger is how long events may still be on their way to Kafka after the last add. */
  @SuppressWarnings("FutureReturnValueIgnored") // completeOnTimeout returns the future itself.
  private void addFollowing(Duration linger, Progress progress) {
    CompletableFuture<Void> stop = new CompletableFuture<>();
    CompletableFuture<Void> following =
        CompletableFuture.runAsync(
            () -> Parallel.forEach(followers, follower -> follow(follower, stop)),
            work -> Threads.start("restore-follower", work));
    try {
      add(progress.stoppingWhen(() -> following.isDone() || refusal().isPresent()));
      progress.phase("following the journal", Progress.UNKNOWN_TOTAL);
    } finally {
      // However the adding ends, what it added may yet be superseded. And if the following failed,
      // that is why the adding stopped, and is the failure to report.
      stop.completeOnTimeout(
          null, context.counts().restored.sum() > 0 ? linger.toMillis() : 0, TimeUnit.MILLISECONDS);
      following.exceptionally(failure -> null).join();
      Threads.result(following);
    }
  }

  private void follow(RestoreFollower follower, CompletableFuture<Void> stop) {
    try (TargetConnections connections = new TargetConnections(context.targets())) {
      follower.follow(connections, stop::isDone);
    }
  }

  private void add(Progress progress) {
    progress.phase(request.dryRun() ? "judging items" : "restoring items", items);
    Parallel.forEach(servers, progress, ServerRestore::restore);
    List<UnexplainedLosses> missing =
        servers.stream().map(ServerRestore::missing).filter(keys -> !keys.isEmpty()).toList();
    if (!missing.isEmpty()) {
      UnexplainedLosses.traceWriters(context.site().journal().orElseThrow(), missing, progress);
      progress.phase("restoring journaled writers' items", items);
      Parallel.forEach(servers, progress, ServerRestore::restoreVouched);
    }
    if (!request.dryRun()) {
      countEvicted(progress);
    }
  }

  /** A full cache evicts all the time, so its counter alone does not say whose items went. */
  private void countEvicted(Progress progress) {
    RestoreCounts counts = context.counts();
    long atMost = Math.min(counts.restored.sum(), evictions());
    if (atMost > 0) {
      LongAdder absent = new LongAdder();
      progress.phase("counting evicted items", items);
      Parallel.forEach(servers, progress, (each, its) -> each.countAbsent(absent, its));
      long lost = absent.sum() - counts.unexplained.sum() - counts.rejected.sum();
      counts.evicted.add(Math.max(0, Math.min(atMost, lost)));
    }
  }

  /** Last of all, so that the journal never calls an item restored that was then taken back. */
  private void journalAdded(Journal journal, Progress progress) {
    if (request.dryRun() || context.counts().restored.sum() == 0) {
      return;
    }
    progress.phase("journaling restored items", Progress.UNKNOWN_TOTAL);
    Publisher.Batch batch = journal.publisher().batch();

    servers.forEach(each -> each.added().describe(request.ignorePurge() != null, batch::add));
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
    long restored = context.counts().restored.sum();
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
    Map<Server, Long> now = context.targets().askEach(target -> target.opened().evictions());
    return context.targets().answered().entrySet().stream()
        .mapToLong(then -> now.getOrDefault(then.getKey(), 0L) - then.getValue().evictions())
        .filter(evicted -> evicted > 0)
        .sum();
  }

  @Override
  public void close() {
    followers.forEach(RestoreFollower::close);
    servers.forEach(ServerRestore::close);
    groups.forEach(group -> group.history.close());
  }
}
