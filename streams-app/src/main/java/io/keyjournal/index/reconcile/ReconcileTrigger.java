package io.keyjournal.index.reconcile;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.index.KeyIndex;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Reconciles ahead of the schedule when the index is known to be behind the truth. It gives way to
 * a restore, which would only be slowed by having its items journaled twice.
 */
final class ReconcileTrigger {
  private static final Duration MIN_PAUSE = Duration.ofSeconds(30);

  /** Keeps a cause that comes back again and again from taking much of a core. */
  private static final int PAUSE_PER_WORK = 10;

  /** A restore whose node has died still counts as running. */
  private static final Duration MAX_GIVING_WAY = Duration.ofMinutes(5);

  private final KeyIndex index;
  private final Reconcile reconcile;
  private final BooleanSupplier restoring;
  private final Set<Server> wanted = ConcurrentHashMap.newKeySet();
  private volatile boolean urgent;
  private long pausedUntil = System.nanoTime();
  private volatile long freeAt = System.nanoTime();
  private long gapsSeen = -1;

  ReconcileTrigger(KeyIndex index, Reconcile reconcile, BooleanSupplier restoring) {
    this.restoring = restoring;
    this.index = index;
    this.reconcile = reconcile;
  }

  void request(Server server) {
    wanted.add(server);
  }

  void requestNow(Server server) {
    request(server);
    urgent = true;
  }

  /** Called often, by one thread. */
  void runIfDue() {
    if (!restoring.getAsBoolean()) {
      freeAt = System.nanoTime();
    }
    requestAfterGaps();
    wanted.removeIf(server -> !index.looksAfter(server));
    if (wanted.isEmpty() || givesWay() || (!urgent && System.nanoTime() - pausedUntil < 0)) {
      return;
    }
    urgent = false;
    List<Server> servers = List.copyOf(wanted);
    servers.forEach(wanted::remove);
    long start = System.nanoTime();
    try {
      reconcile.run(servers, this::givesWay).unreachable().forEach(down -> request(down.server()));
    } catch (CancelledException gaveWay) {
      servers.forEach(this::requestNow);
    } catch (RuntimeException e) {
      wanted.addAll(servers);
      throw e;
    } finally {
      long end = System.nanoTime();
      pausedUntil = end + Math.max(MIN_PAUSE.toNanos(), PAUSE_PER_WORK * (end - start));
    }
  }

  private boolean givesWay() {
    return restoring.getAsBoolean() && System.nanoTime() - freeAt < MAX_GIVING_WAY.toNanos();
  }

  private void requestAfterGaps() {
    long gaps = index.history().gaps().count();
    if (gapsSeen >= 0 && gaps > gapsSeen) {
      index.config().servers().servers().forEach(this::request);
    }
    gapsSeen = gaps;
  }
}
