package io.keyjournal.index.reconcile;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.index.store.IndexSources;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.ServerStats;
import io.keyjournal.wire.SlabMemory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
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

  private final Server server;
  private final ConnectionSettings settings;
  private final BooleanSupplier watched;
  private final Consumer<Marker.Wipe> wipes;
  private final Runnable returned;
  private final Deque<ServerStats> recent = new ArrayDeque<>();
  private final CompletableFuture<Boolean> asked =
      new CompletableFuture<Boolean>().completeOnTimeout(false, 2, TimeUnit.SECONDS);
  private volatile ServerHealth health;
  private @Nullable Connection connection;
  private boolean down;

  StatsPoller(
      Server server,
      ConnectionSettings settings,
      BooleanSupplier watched,
      Consumer<Marker.Wipe> wipes,
      Runnable returned) {
    this.server = server;
    this.settings = settings;
    this.watched = watched;
    this.wipes = wipes;
    this.returned = returned;
    health = ServerHealth.unreachable(server, "memcached at " + server + " has not answered yet");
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
      if (down) {
        returned.run();
      }
      down = false;
    } catch (UnavailableException e) {
      health = ServerHealth.unreachable(server, String.valueOf(e.getMessage()));
      if (!down) {
        LOG.warn("{}", e.getMessage());
      }
      down = true;
    }
    asked.complete(true);
  }

  private void note(ServerStats stats, SlabMemory memory) {
    ServerStats last = recent.peekLast();
    if (last != null && !last.run().equals(stats.run())) {
      recent.clear();
      report(LossCause.RESTART, stats, Math.max(last.readAt(), WipeTimes.start(stats).earliest()));
    } else if (last != null && WipeTimes.wasFlushedSince(last, stats)) {
      report(LossCause.FLUSH, stats, WipeTimes.flush(stats).earliest());
    }
    recent.addLast(stats);
    ServerStats first = recent.size() > RATE_READINGS ? recent.removeFirst() : recent.getFirst();
    double seconds = Math.max(1, stats.readAt() - first.readAt()) / 1000.0;
    health =
        new ServerHealth(
            server,
            Optional.empty(),
            Optional.of(stats),
            Optional.of(memory),
            Math.max(0, stats.gets() - first.gets()) / seconds,
            watched.getAsBoolean());
  }

  /** The time is one that surely came before the wipe, so that no later item is called lost. */
  private void report(LossCause cause, ServerStats stats, long time) {
    wipes.accept(new Marker.Wipe(server.name(), cause, stats.run(), time, IndexSources.WATCHER));
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
    }
  }
}
