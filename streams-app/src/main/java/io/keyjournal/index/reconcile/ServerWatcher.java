package io.keyjournal.index.reconcile;

import io.keyjournal.core.PerServer;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.BackgroundTask;
import io.keyjournal.index.IndexTasks;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.stats.ServerActivity;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.ServerStats;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;

/**
 * Watches the servers between reconciles, and journals their evictions, restarts and flushes. Run
 * one on every node: each follows the health of all servers, and journals for those that {@link
 * KeyIndex#looksAfter} gives it.
 */
public final class ServerWatcher implements AutoCloseable {
  private static final Duration EVERY = Duration.ofMillis(500);
  private static final int MAX_UNSETTLED_WIPES = 100;

  /** How far apart two parties may date one wipe. */
  private static final long SAME_WIPE_MILLIS = 1500;

  /** From the earliest time of a flush until the library, if it was the one, has journaled it. */
  private static final long FLUSH_WAIT_MILLIS = 4000;

  /** How long a wipe is kept for the case that the node on duty dies. */
  private static final long TAKEOVER_MILLIS = 300_000;

  private final KeyIndex index;
  private final Journal journal;
  private final Reconcile reconcile;
  private final ReconcileTrigger reconciler;
  private volatile boolean heedsWrites;
  private final PerServer<Watch> watches;
  private final List<BackgroundTask> tasks = new ArrayList<>();

  private record Watch(StatsPoller poller, List<BackgroundTask> tasks) {
    void stop() {
      tasks.forEach(BackgroundTask::stop);
    }
  }

  private ServerWatcher(
      KeyIndex index,
      Journal journal,
      ConnectionSettings settings,
      Reconcile reconcile,
      ReconcileTrigger reconciler) {
    this.reconcile = reconcile;
    this.index = index;
    this.journal = journal;
    this.reconciler = reconciler;
    watches =
        new PerServer<>(index.config().servers(), server -> watch(server, settings), Watch::stop);
  }

  /** The index need not be ready yet. Whether a restore is running is asked often. */
  public static ServerWatcher start(
      KeyIndex index,
      Journal journal,
      ConnectionSettings settings,
      Reconcile reconcile,
      BooleanSupplier restoring,
      ReconcileLog log) {
    ServerWatcher watcher =
        new ServerWatcher(
            index,
            journal,
            settings,
            reconcile,
            new ReconcileTrigger(index, reconcile, restoring, log));
    watcher.tasks.add(BackgroundTask.start("index-servers", EVERY, watcher.watches::all));
    watcher.tasks.add(IndexTasks.start("index-reconcile", EVERY, watcher.reconciler::runIfDue));
    return watcher;
  }

  private Watch watch(Server server, ConnectionSettings settings) {
    Queue<StatsPoller.Noticed> wipes = new LinkedBlockingQueue<>(MAX_UNSETTLED_WIPES);
    Runnable reconcileSoon = () -> reconciler.request(server, ReconcileTrigger.Cause.EVICTIONS);
    EvictionFollower evictions = new EvictionFollower(server, settings, reconcileSoon);
    StatsPoller poller =
        new StatsPoller(
            server,
            settings,
            evictions::isListening,
            wipes::offer,
            since -> index.noteOutage(server, since),
            () -> reconciler.requestOnReturn(server));
    List<BackgroundTask> tasks = new ArrayList<>();
    tasks.add(BackgroundTask.start("index-stats " + server, EVERY, poller::poll, poller::close));
    tasks.add(
        IndexTasks.start(
            "index-evictions " + server,
            EVERY,
            () -> evictions.listen(() -> index.looksAfter(server), () -> poller.health().stats())));
    tasks.add(
        IndexTasks.start(
            "index-losses " + server,
            EVERY,
            () -> {
              while (!wipes.isEmpty() && settle(server, wipes.element())) {
                wipes.remove();
              }
              evictions.journalConfirmed(journal::publisher);
            }));
    UnjournaledWrites writes = new UnjournaledWrites(index, reconcile);
    tasks.add(
        IndexTasks.start(
            "index-writes " + server,
            EVERY,
            () -> {
              if (heedsWrites
                  && reconciler.heedsWrites()
                  && index.looksAfter(server)
                  && poller
                      .health()
                      .stats()
                      .filter(stats -> writes.areShownBy(server, stats))
                      .isPresent()) {
                reconciler.requestForWrites(server);
              }
            }));
    return new Watch(poller, tasks);
  }

  /** False while the wipe must be kept: the node on duty may die before it has journaled it. */
  private boolean settle(Server server, StatsPoller.Noticed noticed) {
    Marker.Wipe wipe = noticed.wipe();
    boolean restart = wipe.cause() == LossCause.RESTART;
    if (!restart && System.currentTimeMillis() < wipe.time() + FLUSH_WAIT_MILLIS) {
      return false;
    }
    if (noticed.unwatched()) {
      // It has ended sessions that the vault still has, unless it is older than the journal.
      if (journal.start().distanceTo(journal.before(Instant.ofEpochMilli(wipe.time()))) == 0) {
        return true;
      }
      index.catchUp(Progress.NONE);
    }
    long lastJournaled = index.history().wipes().getOrDefault(server.name(), 0L);
    boolean journaled = lastJournaled >= wipe.time() - SAME_WIPE_MILLIS;
    if (!index.looksAfter(server)) {
      return journaled || System.currentTimeMillis() > noticed.at() + TAKEOVER_MILLIS;
    }
    if (restart || !journaled) {
      journal.publisher().publish(wipe);
    }
    if (!journaled || !noticed.unwatched()) {
      // The marker spares the items of the last second or two, which only the server can judge.
      reconciler.requestNow(server, ReconcileTrigger.Cause.WIPE);
    }
    return true;
  }

  /**
   * From now on, a server is also crawled soon after its counters show writes that the journal
   * lacks.
   */
  public void heedUnjournaledWrites() {
    heedsWrites = true;
  }

  /**
   * The values that a server has stored since this node last reconciled it, and that the journal
   * lacks. Empty if this node has not reconciled its present run.
   */
  public OptionalLong unjournaledStores(
      Server server, ServerStats stats, ServerActivity journaled) {
    return reconcile.lastReading(server).stream()
        .filter(crawled -> crawled.stats().run().equals(stats.run()))
        .mapToLong(
            crawled ->
                stats.readAt() <= crawled.stats().readAt()
                    ? 0
                    : new Reading(stats, journaled).unjournaledStores(crawled))
        .findAny();
  }

  /** Of every server, in the configured order. */
  public List<ServerHealth> health() {
    return watches.all().stream().map(watch -> watch.poller.health()).toList();
  }

  @Override
  public void close() {
    tasks.forEach(BackgroundTask::stop);
    watches.close();
  }
}
