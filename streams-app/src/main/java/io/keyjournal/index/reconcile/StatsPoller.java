package io.keyjournal.index.reconcile;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.index.store.IndexSources;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.OwnReads;
import io.keyjournal.wire.ServerStats;
import io.keyjournal.wire.SlabMemory;
import io.keyjournal.wire.UnsupportedServerException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one server's stats again and again, and notices its restarts and flushes. Every node does,
 * so that one which takes over knows what came before. It never waits for Kafka.
 */
final class StatsPoller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatsPoller.class);
  private static final int RATE_READINGS = 20;

  /** So long a class of item size counts as evicting. */
  private static final long EVICTING_MILLIS = Duration.ofHours(1).toMillis();

  /**
   * A wipe, and when it was noticed.
   *
   * @param unwatched it came before the first reading, perhaps long before
   */
  record Noticed(Marker.Wipe wipe, long at, boolean unwatched) {}

  /** The reads are those that others than this process have asked for. */
  private record Sample(ServerStats stats, SlabMemory memory, long reads) {}

  private final Server server;
  private final ConnectionSettings settings;
  private final BooleanSupplier watched;
  private final Consumer<Noticed> wipes;
  private final LongConsumer outage;
  private final Runnable returned;
  private final Map<Integer, ServerHealth.Evicting> evicting = new TreeMap<>();
  private final Deque<Sample> recent = new ArrayDeque<>();
  private final CompletableFuture<Boolean> asked =
      new CompletableFuture<Boolean>().completeOnTimeout(false, 2, TimeUnit.SECONDS);
  private volatile ServerHealth health;
  private @Nullable Connection connection;

  /** Since when it has not answered; 0 while it does. */
  private long downSince;

  StatsPoller(
      Server server,
      ConnectionSettings settings,
      BooleanSupplier watched,
      Consumer<Noticed> wipes,
      LongConsumer outage,
      Runnable returned) {
    this.outage = outage;
    this.server = server;
    this.settings = settings;
    this.watched = watched;
    this.wipes = wipes;
    this.returned = returned;
    health =
        ServerHealth.unreachable(
            server,
            new ServerHealth.Outage(
                "memcached at " + server + " has not answered yet",
                System.currentTimeMillis(),
                false));
  }

  /** Just after the start, this waits a moment for the first reading. */
  ServerHealth health() {
    asked.join();
    return health;
  }

  void poll() {
    try {
      if (connection == null || !connection.isOpen()) {
        connection = Connection.open(server, settings);
      }
      note(connection.stats(), connection.memory());
      if (downSince != 0) {
        returned.run();
      }
      downSince = 0;
    } catch (UnavailableException e) {
      if (downSince == 0) {
        LOG.warn("{}", e.getMessage());
        downSince = System.currentTimeMillis();
      }
      health =
          ServerHealth.unreachable(
              server,
              new ServerHealth.Outage(
                  String.valueOf(e.getMessage()),
                  downSince,
                  e instanceof UnsupportedServerException));
      outage.accept(downSince);
    }
    asked.complete(true);
  }

  private void note(ServerStats stats, SlabMemory memory) {
    Sample last = recent.peekLast();
    if (last != null && !last.stats.run().equals(stats.run())) {
      recent.clear();
      evicting.clear();
      // Its items went when it stopped answering, however long ago that was.
      long diedBy =
          Math.min(WipeTimes.start(stats).earliest(), downSince == 0 ? Long.MAX_VALUE : downSince);
      report(LossCause.RESTART, stats, Math.max(last.stats.readAt(), diedBy));
    }
    Sample before = recent.peekLast();
    if (before == null
        ? WipeTimes.wasFlushed(stats)
        : WipeTimes.wasFlushedSince(before.stats, stats)) {
      report(LossCause.FLUSH, stats, WipeTimes.flush(stats).earliest());
    }
    noteEvictions(before, memory, stats.readAt());
    Sample now = new Sample(stats, memory, stats.gets() - OwnReads.of(server));
    recent.addLast(now);
    Sample first = recent.size() > RATE_READINGS ? recent.removeFirst() : recent.getFirst();
    double seconds = Math.max(1, stats.readAt() - first.stats.readAt()) / 1000.0;
    health =
        new ServerHealth(
            server,
            Optional.empty(),
            Optional.of(stats),
            Optional.of(memory),
            List.copyOf(evicting.values()),
            Math.max(0, now.reads - first.reads) / seconds,
            watched.getAsBoolean());
  }

  /** A class that has evicted need not be full a moment later: one delete frees a chunk. */
  private void noteEvictions(@Nullable Sample last, SlabMemory memory, long time) {
    evicting.values().removeIf(known -> known.lastAt() < time - EVICTING_MILLIS);
    if (last == null) {
      return;
    }
    Map<Integer, Long> before =
        last.memory.slabs().stream()
            .collect(Collectors.toMap(SlabMemory.Slab::id, SlabMemory.Slab::evictions));
    for (SlabMemory.Slab slab : memory.slabs()) {
      if (slab.evictions() > before.getOrDefault(slab.id(), 0L)) {
        evicting.put(slab.id(), new ServerHealth.Evicting(slab, time));
      }
    }
  }

  /** The time is one that surely came before the wipe, so that no later item is called lost. */
  private void report(LossCause cause, ServerStats stats, long time) {
    Marker.Wipe wipe =
        new Marker.Wipe(server.name(), cause, stats.run(), time, IndexSources.WATCHER);
    wipes.accept(new Noticed(wipe, stats.readAt(), cause == LossCause.FLUSH && recent.isEmpty()));
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
    }
  }
}
