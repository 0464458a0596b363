package io.keyjournal.benchmarks;

import io.keyjournal.embedded.LocalMemcached;
import java.nio.file.Path;

/** A restore with no journal, beside the dump of {@code memcached-tool} piped to {@code nc}. */
final class RestoreBenchmark implements Benchmarks.Row {
  @Override
  public void run(Bench bench) {
    try (LocalMemcached memcached = bench.loadedServer()) {
      Path dump = bench.scratch("dump");
      Path store = bench.scratch("store");
      SnapshotBenchmark.dump(memcached, dump);
      SnapshotBenchmark.snapshot(memcached, store);

      ProcessBuilder pipe =
          Processes.shell("nc -N \"$1\" \"$2\" < \"$3\" > /dev/null", memcached, dump.toString());
      ProcessBuilder restore = Processes.inSmallHeap("restore", "--from", store.toString());
      double[] peer = new double[bench.rounds()];
      double[] ours = new double[bench.rounds()];
      long piped = 0;
      for (int round = 0; round < bench.rounds(); round++) {
        peer[round] = refill(memcached, pipe);
        piped = Bench.itemsIn(memcached);
        ours[round] = refill(memcached, restore);
        Bench.require("items restored", bench.items(), Bench.itemsIn(memcached));
      }
      // The tool walks the LRU, and misses items that move meanwhile.
      bench.figure("items that the pipe put back", (double) piped, "items");
      bench.figure("the dump piped to nc", Bench.median(peer), "s");
      bench.figure("keyjournal restore", Bench.median(ours), "s");
      bench.ratioAtLeast("speed, against the pipe", Bench.median(peer) / Bench.median(ours), 1);
    }
  }

  private static double refill(LocalMemcached memcached, ProcessBuilder command) {
    memcached.restart();
    return Processes.seconds(command);
  }
}
