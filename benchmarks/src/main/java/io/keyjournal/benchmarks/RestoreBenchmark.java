package io.keyjournal.benchmarks;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TextClient;
import java.nio.file.Path;

/** A restore with no journal, beside the dump of {@code memcached-tool} piped to {@code nc}. */
final class RestoreBenchmark implements Benchmark {
  @Override
  public void run(Bench bench) {
    try (LocalMemcached memcached = bench.loadedServer()) {
      Path dump = bench.scratch("dump");
      Path store = bench.scratch("store");
      SnapshotBenchmark.dump(memcached, dump);
      SnapshotBenchmark.snapshot(memcached, store);
      Server server = memcached.server();
      ProcessBuilder pipe =
          Commands.shell(
              "nc -N \"$1\" \"$2\" < \"$3\" > /dev/null",
              server.host(),
              Integer.toString(server.port()),
              dump.toString());
      ProcessBuilder restore = Commands.inSmallHeap("restore", "--from", store.toString());
      double[] peer = new double[bench.rounds()];
      double[] ours = new double[bench.rounds()];
      long piped = 0;
      for (int round = 0; round < bench.rounds(); round++) {
        peer[round] = refill(memcached, pipe);
        piped = items(memcached);
        ours[round] = refill(memcached, restore);
        Bench.require("items restored", bench.items(), items(memcached));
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
    return Commands.run(command).seconds();
  }

  private static long items(LocalMemcached memcached) {
    try (TextClient client = new TextClient(memcached.server())) {
      return client.stat("curr_items");
    }
  }
}
