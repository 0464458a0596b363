package io.keyjournal.benchmarks;

import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.core.Pool;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.Publisher;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * An increment after 1% of the items have changed, beside a full snapshot: both as jobs of a
 * running service, from the request to the answer that the job is done.
 */
final class IncrementBenchmark implements Benchmarks.Row {
  @Override
  public void run(Bench bench) throws IOException {
    measure(bench, "journaled", 10);
    measure(bench, "mixed", 2);
  }

  private static void measure(Bench bench, String writers, int target) throws IOException {
    Path config = Files.writeString(bench.scratch(writers + ".yaml"), "writers: " + writers + "\n");
    String[] options = {"--config=" + config, "--store=" + bench.scratch(writers + "-store")};
    try (LocalMemcached memcached = bench.loadedServer();
        RunningService service =
            new RunningService(bench.scratch(writers), memcached.address(), options);
        Journal journal = new Journal(JournalConfig.of(service.kafka(), Pool.DEFAULT))) {
      service.job("{\"type\":\"reconcile\"}");
      double[] full = new double[bench.rounds()];
      double[] increment = new double[bench.rounds()];
      // A service has long since compiled its code, so a first round goes uncounted.
      for (int round = -1; round < bench.rounds(); round++) {
        awaitIndex(service);
        full[Math.max(0, round)] = snapshot(service, false, bench.items());
        int changed = change(bench, memcached, journal, round + 2);
        awaitIndex(service);
        increment[Math.max(0, round)] = snapshot(service, true, changed);
      }
      bench.figure(writers + ": full snapshot", Bench.median(full), "s");
      bench.figure(writers + ": increment", Bench.median(increment), "s");
      if (writers.equals("mixed")) {
        ProcessBuilder crawl = Processes.shell(Processes.BARE_CRAWL, memcached);
        bench.figure("the server alone: a crawl", Processes.seconds(crawl), "s");
      }
      bench.ratioAtLeast(
          writers + ": speed, against the full one",
          Bench.median(full) / Bench.median(increment),
          target);
    }
  }

  /** Overwrites every hundredth item, as an app that journals would. */
  private static int change(Bench bench, LocalMemcached memcached, Journal journal, int version) {
    Publisher.Batch events = journal.publisher().batch();
    int changed = 0;
    try (TextClient client = new TextClient(memcached.server())) {
      for (int item = version; item < bench.items(); item += 100, changed++) {
        byte[] value = ShopData.value(item, version);

        client.set(ShopData.key(item), 0, ShopData.ttl(item), value);
        events.add(JournalLoad.set(item, memcached.address(), value.length));
      }
    }
    events.await();
    return changed;
  }

  /** The index shares the machine, and its work is no part of a snapshot's. */
  private static void awaitIndex(RunningService service) {
    service.child().await(() -> service.getJson("/v1/stats").path("lag").asLong(1) == 0);
  }

  private static double snapshot(RunningService service, boolean incremental, int items) {
    String request = "{\"type\":\"snapshot\",\"incremental\":" + incremental + "}";
    return Bench.seconds(
        () ->
            Bench.require(
                "items stored", items, service.job(request).at("/result/items").asLong()));
  }
}
