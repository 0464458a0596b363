package io.keyjournal.index.stats;

import io.keyjournal.core.Server;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.journal.Effect;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.ServerStats;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the journal has said of one server since the index began, to set beside the server's own
 * counters. Times are Unix milliseconds.
 *
 * @param stores values that were written or put back
 * @param deletes whether they hit or missed
 * @param evictions the losses that were listed as evicted, or likely so
 * @param evictionsInRun those of them since its last restart
 * @param emptied its last restart or flush by hand
 * @param restoredAt when a restore last put an item back; or 0
 */
public record ServerActivity(
    long stores,
    long deletes,
    long evictions,
    long evictionsInRun,
    IndexEntry.@Nullable Loss emptied,
    long restoredAt) {
  public static final ServerActivity NONE = new ServerActivity(0, 0, 0, 0, null, 0);

  public ServerActivity plus(ServerActivity other) {
    boolean later =
        emptied == null || (other.emptied != null && other.emptied.time() > emptied.time());
    return new ServerActivity(
        stores + other.stores,
        deletes + other.deletes,
        evictions + other.evictions,
        evictionsInRun + other.evictionsInRun,
        later ? other.emptied : emptied,
        Math.max(restoredAt, other.restoredAt));
  }

  /** The evictions of the server's present run that were never listed as lost keys. */
  public long unlistedEvictions(ServerStats stats) {
    return Math.max(0, stats.evictions() - evictionsInRun);
  }

  /** That of each server, by its name. */
  public record ByServer(Map<String, ServerActivity> servers) {
    public static final ByServer NONE = new ByServer(Map.of());

    public ServerActivity of(Server server) {
      return servers.getOrDefault(server.name(), ServerActivity.NONE);
    }

    public ByServer plus(ByServer other) {
      return new ByServer(IndexHistory.merged(servers, other.servers, ServerActivity::plus));
    }
  }

  /** Keeps one partition's share. Thread-safe. */
  public static final class Counter {
    /** A reconcile dates the last items of a wipe a little after its marker. */
    private static final long SAME_WIPE_MILLIS = Duration.ofMinutes(1).toMillis();

    private final Map<String, ServerActivity> servers;

    public Counter(ByServer saved) {
      servers = new ConcurrentHashMap<>(saved.servers);
    }

    public void heard(String server, KeyEvent event) {
      if (event instanceof Command command && command.certain()) {
        Effect effect = Effect.of(command);
        add(
            server,
            new ServerActivity(
                effect == Effect.OVERWRITES ? 1 : 0,
                effect == Effect.DELETES ? 1 : 0,
                0,
                0,
                null,
                0));
      } else if (event instanceof Observation.Restored || event instanceof Observation.Unpurged) {
        boolean byRestore = event.source().equals(Observation.RESTORE_SOURCE);
        add(server, new ServerActivity(1, 0, 0, 0, null, byRestore ? event.time() : 0));
      }
    }

    public void deleted(String server, long keys) {
      add(server, new ServerActivity(0, keys, 0, 0, null, 0));
    }

    public void lost(IndexEntry entry) {
      IndexEntry.Loss last = servers.getOrDefault(entry.server(), NONE).emptied;
      switch (entry.cause()) {
        case EVICTED, LIKELY_EVICTED ->
            add(entry.server(), new ServerActivity(0, 0, 1, 1, null, 0));
        // No marker tells of a restart that came while no node ran.
        case RESTART, FLUSH -> {
          if (last == null || entry.asOf() > last.time() + SAME_WIPE_MILLIS) {
            emptied(entry.server(), entry.cause(), entry.asOf());
          }
        }
        case UNKNOWN -> {}
      }
    }

    public void emptied(String server, LossCause cause, long time) {
      long ofEndedRun =
          cause == LossCause.RESTART ? servers.getOrDefault(server, NONE).evictionsInRun : 0;
      add(server, new ServerActivity(0, 0, 0, -ofEndedRun, new IndexEntry.Loss(cause, time), 0));
    }

    private void add(String server, ServerActivity more) {
      servers.merge(server, more, ServerActivity::plus);
    }

    public ByServer all() {
      return new ByServer(Map.copyOf(servers));
    }
  }
}
