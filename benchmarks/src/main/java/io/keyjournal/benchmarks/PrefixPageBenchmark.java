package io.keyjournal.benchmarks;

import io.keyjournal.core.Pool;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Journal;
import java.util.SplittableRandom;
import java.util.regex.Pattern;

/**
 * A page of 100 keys under a random prefix, over HTTP, beside {@code memcached-tool keys} and grep.
 * Then the index grows to {@code large} keys, through the journal alone, and is asked again.
 */
final class PrefixPageBenchmark implements Benchmark {
  private static final int PAGE = 100;
  private static final int WARM_UP_REQUESTS = 10_000;
  private static final int REQUESTS = 3000;
  private static final Pattern KEY = Pattern.compile("\"key\"");

  @Override
  public void run(Bench bench) throws InterruptedException {
    int large = bench.size("large", 10 * bench.items());
    try (LocalMemcached memcached = bench.loadedServer();
        RunningService service = new RunningService(bench.scratch("data"), memcached.address());
        Journal journal = JournalLoad.open(service.kafka(), Pool.DEFAULT)) {
      JournalLoad.awaitKeys(service, bench.items());
      double[] small = pages(bench, service, bench.items());
      double peer = peerMillis(bench, memcached);
      bench.figure("memcached-tool keys and grep", peer, "ms");
      bench.ratioAtLeast("grep / our p99", peer / Bench.percentile(99, small), 100);

      JournalLoad.publish(journal, memcached.server(), bench.items(), large);
      JournalLoad.awaitKeys(service, large);
      double[] grown = pages(bench, service, large);
      bench.ratioAtLeast("the same grep / our p99 then", peer / Bench.percentile(99, grown), 100);
      bench.ratioAtMost("median, large / small", Bench.median(grown) / Bench.median(small), 1.5);
    }
  }

  private static double peerMillis(Bench bench, LocalMemcached memcached) {
    String script = "memcached-tool $1 keys 2>/dev/null | grep -c '^key=session%3Aab'";
    double[] seconds = new double[bench.rounds()];
    for (int round = 0; round < seconds.length; round++) {
      seconds[round] = Commands.run(Commands.shell(script, memcached.address())).seconds();
    }
    return 1000 * Bench.median(seconds);
  }

  private static double[] pages(Bench bench, RunningService service, int keys) {
    SplittableRandom random = new SplittableRandom(keys);
    // The longest prefix that still has a few hundred sessions under it.
    int digits = Math.max(0, (int) (Math.log(keys / 2.0 / (3 * PAGE)) / Math.log(16)));
    double[] millis = new double[REQUESTS];
    for (int i = -WARM_UP_REQUESTS; i < REQUESTS; i++) {
      String hex = "%016x".formatted(random.nextLong()).substring(0, digits);
      long start = System.nanoTime();
      String page = service.get("/v1/keys?limit=" + PAGE + "&match=session:" + hex + "*").body();
      millis[Math.max(0, i)] = (System.nanoTime() - start) / 1e6;
      Bench.require("keys on a page", PAGE, KEY.matcher(page).results().count());
    }
    bench.figure("a page among %,d keys, median".formatted(keys), Bench.median(millis), "ms");
    bench.figure("a page among %,d keys, p99".formatted(keys), Bench.percentile(99, millis), "ms");
    return millis;
  }
}
