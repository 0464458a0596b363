package io.keyjournal.server.metrics;

import io.keyjournal.index.reconcile.ServerHealth;
import io.keyjournal.wire.ServerStats;
import io.keyjournal.wire.SlabMemory;
import java.util.List;

/** What the memcached servers say of themselves. */
public final class ServerMetrics {
  private ServerMetrics() {}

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
