package io.keyjournal.proxy;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.placement.Locator;
import io.keyjournal.wire.placement.Placement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Finds the locator by which a pool's keys were placed, so that the proxy finds them too. */
final class LocatorChoice {
  private static final int SAMPLE = 1000;

  /** Fewer keys could fit a wrong locator by chance. */
  private static final int LEAST_EVIDENCE = 30;

  private static final double LEAST_SHARE = 0.9;

  private final List<Server> servers;
  private final Map<Server, List<Key>> samples;
  private final int keys;

  private LocatorChoice(List<Server> servers, Map<Server, List<Key>> samples) {
    this.servers = servers;
    this.samples = samples;
    keys = samples.values().stream().mapToInt(List::size).sum();
  }

  /** Ketama for an empty pool. */
  static Locator find(List<Server> servers, ConnectionSettings settings) {
    try (ServerPool pool = ServerPool.probe(servers, settings)) {
      Map<Server, List<Key>> samples = pool.onEach(server -> sample(pool, server));
      if (samples.isEmpty()) {
        throw ServerPool.noneLeft(pool.unreachable());
      }
      return new LocatorChoice(servers, samples).choose();
    }
  }

  private static List<Key> sample(ServerPool pool, Server server) {
    List<Key> sample = new ArrayList<>();
    try (Crawl crawl = pool.crawl(server, Progress.NONE)) {
      for (Crawl.Entry entry; sample.size() < SAMPLE && (entry = crawl.next()) != null; ) {
        sample.add(entry.key());
      }
    }
    return sample;
  }

  private Locator choose() {
    if (fits(Locator.KETAMA)) {
      return Locator.KETAMA;
    }
    return Arrays.stream(Locator.values())
        .filter(locator -> keys >= LEAST_EVIDENCE && fits(locator))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "no locator is sure to explain where the pool's keys are: give each server an"
                        + " address of its own (ADDRESS=SERVER), or name one with --locator: "
                        + Locator.NAMES));
  }

  private boolean fits(Locator locator) {
    Placement placement = locator.on(servers);
    long atHome = 0;
    for (Map.Entry<Server, List<Key>> sample : samples.entrySet()) {
      atHome +=
          sample.getValue().stream().map(placement::locate).filter(sample.getKey()::equals).count();
    }
    return atHome >= LEAST_SHARE * keys;
  }
}
