package io.keyjournal.server.metrics;

import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.BadInputException;
import io.keyjournal.schemas.operation.Causes;
import io.keyjournal.schemas.operation.UnavailableException;
import io.keyjournal.server.cluster.Loop;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.EachServer;
import io.keyjournal.wire.Memory;
import io.keyjournal.wire.ServerStats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads every server's stats every two seconds, so that no request waits for a dead server. */
public final class ServerWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerWatch.class);
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final List<Server> servers;
  private final ConnectionSettings settings;
  private final Map<Server, Reading> latest = new ConcurrentHashMap<>();
  private final Loop loop;

  public ServerWatch(List<Server> servers, ConnectionSettings settings) {
    this.servers = servers;
    this.settings = settings;
    loop = new Loop("server-watch", PAUSE, () -> EachServer.run(servers, this::read));
  }

  /** In the order of the servers. */
  public List<Reading> readings() {
    return servers.stream()
        .map(server -> latest.getOrDefault(server, new Reading.Down(server, "no answer yet")))
        .toList();
  }

  private Reading read(Server server) {
    Reading before = latest.get(server);
    Reading reading;
    try (Connection connection = Connection.open(server, settings)) {
      ServerStats stats = connection.opened();
      reading = new Reading.Up(server, stats, connection.memory(), readRate(before, stats));
      if (before instanceof Reading.Down) {
        LOG.info("memcached at {} answers again", server);
      }
    } catch (UnavailableException | BadInputException e) {
      reading = new Reading.Down(server, Causes.describe(e));
      if (!(before instanceof Reading.Down)) {
        LOG.warn("{}", Causes.describe(e));
      }
    }
    latest.put(server, reading);
    return reading;
  }

  private static double readRate(@Nullable Reading before, ServerStats now) {
    if (before instanceof Reading.Up up
        && up.stats().run().equals(now.run())
        && up.stats().gets() <= now.gets()) {
      return (now.gets() - up.stats().gets())
          * 1000.0
          / Math.max(1, now.readAt() - up.stats().readAt());
    }
    return (double) now.gets() / Math.max(1, now.time() - now.run().startedAt());
  }

  public void report(Samples samples) {
    for (Reading reading : readings()) {
      Samples of = samples.with("server", reading.server().name());
      of.gauge("memcached_up", "Whether the server answers", reading instanceof Reading.Up);
      if (reading instanceof Reading.Up up) {
        ServerStats stats = up.stats();
        Memory memory = up.memory();
        of.gauge("memcached_items", "Items that the server holds", stats.items());
        of.gauge("memcached_used_bytes", "Memory that items take", stats.bytes());
        of.gauge("memcached_limit_bytes", "The server's memory limit", stats.memoryLimit());
        of.gauge("memcached_headroom_bytes", "Bytes storable without evicting", memory.headroom());
        of.gauge(
            "memcached_full_slabs",
            "Classes of item size that are full",
            memory.slabs().stream().filter(Memory.Slab::full).count());
        of.counter("memcached_reads", "Reads asked of the server", stats.gets());
        of.counter("memcached_evictions", "Live items dropped to make room", stats.evictions());
        of.counter(
            "memcached_out_of_memory", "Stores refused for lack of memory", stats.outOfMemory());
      }
    }
  }

  @Override
  public void close() {
    loop.close();
  }
}
