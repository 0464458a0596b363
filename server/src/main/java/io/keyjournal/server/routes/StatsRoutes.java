package io.keyjournal.server.routes;

import io.keyjournal.index.IndexStatus;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.tally.Census;
import io.keyjournal.index.tally.History;
import io.keyjournal.index.tally.Tally;
import io.keyjournal.index.tally.TtlBand;
import io.keyjournal.schemas.Pool;
import io.keyjournal.schemas.event.LossCause;
import io.keyjournal.server.api.Stats;
import io.keyjournal.server.http.Route;
import io.keyjournal.server.http.Router;
import io.keyjournal.server.metrics.Reading;
import io.keyjournal.server.metrics.ServerWatch;
import io.keyjournal.wire.ServerStats;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Joins what the index has counted with what the servers say of themselves. */
public final class StatsRoutes {
  private final Pool pool;
  private final KeyIndex index;
  private final ServerWatch watch;

  public StatsRoutes(Pool pool, KeyIndex index, ServerWatch watch) {
    this.pool = pool;
    this.index = index;
    this.watch = watch;
  }

  public void addTo(Router router) {
    router.json(Route.STATS, call -> stats());
  }

  private Stats stats() {
    Census census = index.census();
    History history = index.history();
    IndexStatus status = index.status();
    List<Stats.OfServer> servers =
        watch.readings().stream().map(reading -> server(reading, census, history)).toList();
    Tally total = census.total();
    return new Stats(
        pool.name(),
        Instant.ofEpochMilli(census.countedAt()),
        !servers.stream().allMatch(Stats.OfServer::reachable),
        total.keys(),
        total.bytes(),
        total.lost(),
        total.journaledShare(),
        status.lag(),
        status.nodes(),
        census.storeBytes(),
        servers,
        census.unknownServers().entrySet().stream()
            .map(unknown -> new Stats.UnknownServer(unknown.getKey(), unknown.getValue().keys()))
            .toList(),
        IndexViews.prefixes(census.prefixes()),
        IndexViews.totals(census.otherKeys()),
        Stream.of(TtlBand.values())
            .map(band -> new Stats.Band(band.label(), census.ttl().getOrDefault(band, 0L)))
            .toList(),
        IndexViews.entries(census.largest()),
        IndexViews.entries(census.mostRewritten()),
        losses(history.lossesByCause()),
        new TreeMap<>(history.recentLosses())
            .entrySet().stream()
                .map(
                    at ->
                        new Stats.LossesAt(
                            Instant.ofEpochMilli(at.getKey()), losses(at.getValue())))
                .toList(),
        gaps(history.gaps()));
  }

  private static Stats.OfServer server(Reading reading, Census census, History history) {
    String name = reading.server().name();
    Tally tally = census.servers().getOrDefault(name, Tally.ZERO);
    return new Stats.OfServer(
        name,
        tally.keys(),
        tally.bytes(),
        tally.lost(),
        tally.journaledShare(),
        losses(history.losses().getOrDefault(name, Map.of())),
        reading instanceof Reading.Up,
        reading instanceof Reading.Down down ? down.reason() : null,
        reading instanceof Reading.Up up ? memcached(up) : null);
  }

  private static Stats.Memcached memcached(Reading.Up up) {
    ServerStats stats = up.stats();
    return new Stats.Memcached(
        stats.version(),
        stats.time() - stats.run().startedAt(),
        stats.items(),
        stats.bytes(),
        stats.memoryLimit(),
        up.memory().headroom(),
        stats.evictions(),
        stats.outOfMemory(),
        up.readsPerSecond(),
        up.memory().troubled().stream()
            .map(
                s ->
                    new Stats.Slab(
                        s.id(), s.chunkSize(), s.items(), s.evictions(), s.outOfMemory()))
            .toList());
  }

  private static Stats.Losses losses(Map<LossCause, Long> byCause) {
    return new Stats.Losses(
        byCause.getOrDefault(LossCause.EVICTED, 0L),
        byCause.getOrDefault(LossCause.RESTART, 0L),
        byCause.getOrDefault(LossCause.FLUSH, 0L),
        byCause.getOrDefault(LossCause.UNKNOWN, 0L));
  }

  private static Stats.Gaps gaps(History.Gaps gaps) {
    return new Stats.Gaps(
        gaps.count(),
        gaps.missingEvents(),
        gaps.parked(),
        gaps.latest().stream()
            .map(
                g ->
                    new Stats.Gap(
                        Instant.ofEpochMilli(g.time()), g.source(), g.reason(), g.events()))
            .toList());
  }
}
