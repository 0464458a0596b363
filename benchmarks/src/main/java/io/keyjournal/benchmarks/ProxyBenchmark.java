package io.keyjournal.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.core.Server;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests through the proxy, which journals, beside the server alone, twemproxy and HAProxy. */
final class ProxyBenchmark implements Benchmarks.Row {
  private static final Duration TURN = Duration.ofMillis(400);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final List<ProxyLoad> loads;

  ProxyBenchmark(List<ProxyLoad> loads) {
    this.loads = loads;
  }

  @Override
  public void run(Bench bench) throws Exception {
    List<LocalMemcached> pool = Stream.generate(Bench::emptyServer).limit(8).toList();
    List<Server> servers = pool.stream().map(LocalMemcached::server).toList();
    JournalConfig config = JournalConfig.of(TestKafka.address(), TestKafka.newPool());
    try (Journal journal = new Journal(config)) {
      journal.ensureTopic();
      try (RunningProxy ours = RunningProxy.keyjournal(servers, config);
          RunningProxy twemproxy = RunningProxy.twemproxy(servers, bench.scratch("twemproxy"));
          RunningProxy haproxy = RunningProxy.haproxy(servers, bench.scratch("haproxy"))) {
        for (ProxyLoad load : loads) {
          try (Comparison comparison = new Comparison(load, servers.subList(0, load.servers()))) {
            Way journaled = comparison.through(ours, journalWaiter(journal, ours));
            if (load.protocol() == ProxyLoad.Protocol.TEXT) {
              comparison.through(twemproxy, sets -> {});
            }
            comparison.through(haproxy, sets -> {});
            boolean cold = load.equals(loads.get(0));
            Callers.inTurns(List.of(journaled), bench.size("warmup", 8) * (cold ? 4 : 1));
            comparison.run(bench);
          }
        }
      }
    } finally {
      pool.forEach(LocalMemcached::close);
    }
  }

  /** Waits until Kafka has an event for each of so many sets since now. */
  private static LongConsumer journalWaiter(Journal journal, RunningProxy proxy) {
    Fence start = journal.end();
    long[] deletes = {0};
    return sets -> {
      // A delete ends the wait for a fuller batch.
      try (TextClient client = new TextClient(proxy.first())) {
        client.delete("end-of-turn");
      }
      long expected = sets + ++deletes[0];
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      for (long events; (events = start.distanceTo(journal.end())) < expected; Threads.sleep(1)) {
        if (System.nanoTime() - deadline > 0) {
          Bench.require("events in Kafka", expected, events);
        }
      }
    };
  }

  /** One load, and the ways that it takes to the servers. */
  private static final class Comparison implements AutoCloseable {
    private final ProxyLoad load;
    private final List<Server> servers;
    private final List<ProxyLoad.Batch> batches;
    private final List<RunningProxy> proxies = new ArrayList<>();
    private final List<Way> ways = new ArrayList<>();

    /** Each server gets every key, so that a get hits however a proxy places it. */
    Comparison(ProxyLoad load, List<Server> servers) throws IOException {
      this.load = load;
      this.servers = servers;
      batches = load.batches();
      byte[] value = load.value().getBytes(US_ASCII);
      for (Server server : servers) {
        try (TextClient client = new TextClient(server)) {
          IntStream.range(0, load.keys())
              .forEach(item -> client.setQuietly(ShopData.key(item), 0, 0, value));
          client.sync();
          client.ask("stats reset");
        }
      }
      ways.add(new Way(new LoadGenerator(load, batches, servers), sets -> {}));
    }

    Way through(RunningProxy proxy, LongConsumer afterSets) throws IOException {
      Server address = servers.size() == 1 ? proxy.first() : proxy.pool();
      Way way = new Way(new LoadGenerator(load, batches, List.of(address)), afterSets);
      proxies.add(proxy);
      ways.add(way);
      return way;
    }

    void run(Bench bench) throws Exception {
      long[] cpu = proxies.stream().mapToLong(RunningProxy::cpuNanos).toArray();
      long[] requests = ways.stream().mapToLong(way -> way.generator.requests).toArray();
      double[][] rates =
          Callers.inTurns(ways, (load.target().isPresent() ? 4 : 2) * bench.rounds());
      bench.figure(load.name() + ": direct", Bench.median(rates[0]), "requests/s");
      for (int i = 0; i < proxies.size(); i++) {
        double micros =
            (proxies.get(i).cpuNanos() - cpu[i])
                / 1e3
                / (ways.get(i + 1).generator.requests - requests[i + 1]);
        bench.figure(
            load.name() + ": " + proxies.get(i).name(),
            Bench.median(rates[i + 1]),
            "requests/s, each %.1f us of its CPU".formatted(micros));
      }
      String label = load.name() + ": keyjournal to " + proxies.get(1).name();
      double ratio = Callers.ratio(rates[1], rates[2]);
      load.target()
          .ifPresentOrElse(
              target -> bench.ratioAtLeast(label, ratio, target),
              () -> bench.figure(label, ratio, "x"));
      Bench.require("sets", ways.stream().mapToLong(w -> w.generator.sets).sum(), stat("cmd_set"));
      Bench.require("hits", ways.stream().mapToLong(w -> w.generator.hits).sum(), stat("get_hits"));
    }

    private long stat(String name) {
      long sum = 0;
      for (Server server : servers) {
        try (TextClient client = new TextClient(server)) {
          sum += client.stat(name);
        }
      }
      return sum;
    }

    @Override
    public void close() throws IOException {
      for (Way way : ways) {
        way.generator.close();
      }
    }
  }

  /**
   * Each call is a turn, and gives its rate.
   *
   * @param afterSets waits for what so many sets left to the background, which counts as their time
   */
  private record Way(LoadGenerator generator, LongConsumer afterSets) implements Callable<Double> {
    @Override
    public Double call() throws IOException {
      long start = System.nanoTime();
      long before = generator.requests;
      generator.run(TURN);
      afterSets.accept(generator.sets);
      return (generator.requests - before) * 1e9 / (System.nanoTime() - start);
    }
  }
}
