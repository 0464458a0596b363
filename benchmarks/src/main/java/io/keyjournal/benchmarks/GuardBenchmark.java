package io.keyjournal.benchmarks;

import io.keyjournal.benchmarks.Callers.Item;
import io.keyjournal.benchmarks.Callers.Way;
import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.producer.adapter.RawTranscoder;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;

/** What the guard costs an app: nothing on a hit, and how much on a write and on a miss. */
final class GuardBenchmark implements Benchmarks.Row {
  private static final int ITEMS = 10_000;
  private static final double SAME_AS_BARE = 0.97;

  /** One thread's rate drifts with the core that it wakes on, which short turns cancel out. */
  private static final Duration SHORT_TURN = Duration.ofMillis(50);

  @Override
  public void run(Bench bench) throws Exception {
    try (LocalMemcached memcached = Bench.emptyServer();
        RunningService service =
            new RunningService(bench.scratch("data"), memcached.address(), "--guard=session:*");
        KeyJournal plain = KeyJournal.builder().kafka(service.kafka()).build();
        KeyJournal guard = service.guardSessions();
        Callers callers =
            new Callers(Shape.REFERENCE, IntStream.range(0, ITEMS).filter(ShopData::isSession))) {
      MemcachedClient bare = new XMemcachedClientBuilder(memcached.address()).build();
      MemcachedClient unguarded = plain.attach(new XMemcachedClientBuilder(memcached.address()));
      MemcachedClient guarded = guard.attach(new XMemcachedClientBuilder(memcached.address()));
      Shape.REFERENCE.load(memcached, IntStream.range(0, ITEMS));
      MemcachedClient control = new XMemcachedClientBuilder(memcached.address()).build();
      hits(bench, callers, List.of(hit(bare), hit(unguarded), hit(guarded), hit(control)));
      control.shutdown();

      Way write = item -> AppSetsBenchmark.set(guarded, item);
      callers.callsPerSecond(write, 16, Duration.ofSeconds(bench.size("warmup", 15)));
      for (int threads : List.of(16, 256)) {
        double rate = callers.callsPerSecond(write, threads, Duration.ofSeconds(3));
        bench.figure("guarded sets, " + threads + " threads", rate, "sets/s");
      }
      latency(bench, "a bare set", callers, item -> AppSetsBenchmark.set(bare, item));
      latency(bench, "a guarded set", callers, write);

      guard.flush(Duration.ofMinutes(1));
      Bench.require(
          "the vault's answer",
          200,
          service.get("/v1/guarded?key=" + callers.items().get(0).key()).statusCode());
      // To the service, a delete without the library looks like an eviction.
      for (Item item : callers.items()) {
        bare.delete(item.key());
      }
      latency(bench, "a miss that the vault repairs", callers, hit(guarded));
      latency(bench, "a miss in the vault too", callers, item -> guarded.get(item.key() + "-none"));
      Bench.require("repairs", callers.items().size(), guard.stats().repaired());
      Bench.require("misses in doubt", 0, guard.stats().inDoubt());
      bare.shutdown();
    }
  }

  static Way hit(MemcachedClient client) {
    return item -> {
      byte[] value = client.get(item.key(), RawTranscoder.INSTANCE).getData();
      Bench.require("the value's length", item.value().length, value.length);
    };
  }

  private static void hits(Bench bench, Callers callers, List<Way> ways) throws Exception {
    callers.inTurns(ways, 16, 3);
    for (int threads : List.of(1, 16)) {
      double[][] rates = callers.inTurns(ways, threads, 50 * bench.rounds(), SHORT_TURN);
      String label = (threads == 1 ? "1 thread" : threads + " threads") + ": hits ";
      bench.figure(label + "with bare Xmemcached", Bench.median(rates[0]), "gets/s");
      bench.figure(label + "with a second bare client", Callers.ratio(rates[3], rates[0]), "x");
      bench.ratioAtLeast(
          label + "on unguarded keys", Callers.ratio(rates[1], rates[0]), SAME_AS_BARE);
      bench.ratioAtLeast(
          label + "on guarded keys", Callers.ratio(rates[2], rates[0]), SAME_AS_BARE);
    }
  }

  /** One call for each item. The first half warms up. */
  private static void latency(Bench bench, String label, Callers callers, Way way)
      throws Exception {
    List<Item> items = callers.items();
    double[] millis = new double[items.size() / 2];
    for (int i = 0; i < items.size(); i++) {
      long start = System.nanoTime();
      way.call(items.get(i));
      millis[i % millis.length] = (System.nanoTime() - start) / 1e6;
    }
    bench.figure(label + ", median", Bench.median(millis), "ms");
    bench.figure(label + ", p99", Bench.percentile(99, millis), "ms");
  }
}
