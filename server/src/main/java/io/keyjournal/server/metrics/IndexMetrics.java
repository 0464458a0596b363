package io.keyjournal.server.metrics;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.stats.EntryTotals;
import io.keyjournal.index.stats.IndexHistory;
import io.keyjournal.index.stats.IndexTotals;
import io.keyjournal.schemas.LossCause;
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
}
