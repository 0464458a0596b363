package io.keyjournal.server.metrics;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.http.Samples;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.reconcile.ServerHealth;
import io.keyjournal.index.stats.EntryTotals;
import io.keyjournal.index.stats.IndexHistory;
import io.keyjournal.index.stats.IndexTotals;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.wire.ServerStats;
import io.keyjournal.wire.SlabMemory;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The index's metrics. Every node reports the whole pool, and none names a key or a prefix. */
public final class IndexMetrics {
  private IndexMetrics() {}

  public static void report(KeyIndex index, Samples samples) {
    KeyIndex.Status status = index.status();
    samples.gauge("index_lag_events", "Events that the index has yet to apply", status.lag());
    samples.gauge("index_nodes", "Index nodes that this one knows of", status.nodes().size());
    samples.gauge("index_memory_bytes", "RocksDB's memory on this node", status.memoryBytes());
    boolean answered = true;
    try {
      totals(index.config().servers().servers(), index.totals(), index.history(), samples);
    } catch (UnavailableException noTotals) {
      answered = false;
    }
    samples.gauge("index_up", "Whether the index can answer for every partition", answered);
  }

  private static void totals(
      List<Server> servers, IndexTotals census, IndexHistory history, Samples samples) {
    for (Server server : servers) {
      Samples of = samples.with("server", server.name());
      EntryTotals tally = census.servers().getOrDefault(server.name(), EntryTotals.ZERO);
      of.gauge("keys", "Live keys in the index", tally.keys());
      of.gauge("value_bytes", "Bytes in the values of live keys", tally.bytes());
      of.gauge("journaled_keys", "Live keys whose value was journaled", tally.journaled());
      Map<LossCause, Long> losses = history.losses().getOrDefault(server.name(), Map.of());
      for (LossCause cause : LossCause.values()) {
        of.with("cause", cause.name().toLowerCase(Locale.ROOT))
            .counter(
                "lost_keys",
                "Keys that went before their deadline",
                losses.getOrDefault(cause, 0L));
      }
    }
    samples.gauge("index_disk_bytes", "The index's size without standbys", census.storeBytes());
    samples.gauge(
        "unknown_servers", "Unconfigured servers that events name", census.unknownServers().size());
    samples.counter(
        "journal_gaps", "Places where the journal lacks events", history.gaps().count());
    samples.counter("journal_parked", "Unreadable records of the journal", history.gaps().parked());
  }

  /** What the memcached servers say of themselves. */
  public static void report(List<ServerHealth> servers, Samples samples) {
    for (ServerHealth health : servers) {
      Samples of = samples.with("server", health.server().name());
      of.gauge("memcached_up", "Whether the server answers", health.reachable());
      health.stats().ifPresent(stats -> report(stats, of));
      health.memory().ifPresent(memory -> report(memory, of));
    }
  }

  private static void report(ServerStats stats, Samples of) {
    of.gauge("memcached_items", "Items that the server holds", stats.items());
    of.gauge("memcached_used_bytes", "Memory that items take", stats.bytes());
    of.gauge("memcached_limit_bytes", "The server's memory limit", stats.memoryLimit());
    of.counter("memcached_reads", "Reads asked of the server", stats.gets());
    of.counter("memcached_evictions", "Live items dropped to make room", stats.evictions());
    of.counter("memcached_out_of_memory", "Stores refused for lack of memory", stats.outOfMemory());
  }

  private static void report(SlabMemory memory, Samples of) {
    of.gauge("memcached_headroom_bytes", "Bytes storable without evicting", memory.headroom());
    of.gauge(
        "memcached_full_slabs",
        "Classes of item size that are full",
        memory.slabs().stream().filter(SlabMemory.Slab::full).count());
  }
}
