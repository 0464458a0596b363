package io.keyjournal.benchmarks;

import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.embedded.LocalMemcached;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Deletes the shop pages, half of the reference load: by a shell pipeline, and by a service, timed
 * until its journal and its index show it too.
 */
final class PurgeBenchmark implements Benchmarks.Row {
  private static final String PIPELINE =
      """
      memcached-tool "$1:$2" keys 2>/dev/null |
        awk '/^key=Shop\\./ { printf "delete %s noreply\\r\\n", substr($1, 5) }
             END { printf "quit\\r\\n" }' |
        nc "$1" "$2"
      """;

  /**
   * The server's own share: deletes from a file made beforehand, and a crawl that nobody parses.
   */
  private static final String FLOOR =
      """
      nc "$1" "$2" < "$3" >/dev/null
      """
          + Processes.BARE_CRAWL;

  private static final String RECONCILE = "{\"type\":\"reconcile\"}";
  private static final String PURGE = "{\"type\":\"purge\",\"match\":\"Shop.*\"}";

  @Override
  public void run(Bench bench) throws IOException {
    double[] shell = new double[bench.rounds()];
    double[] floor = new double[bench.rounds()];
    double[] job = new double[bench.rounds()];
    double[] command = new double[bench.rounds()];
    double[] reconciles = new double[bench.rounds()];
    long missed = 0;
    try (LocalMemcached memcached = bench.loadedServer();
        RunningService service = new RunningService(bench.scratch("data"), memcached.address())) {
      ProcessBuilder bare = Processes.shell(FLOOR, memcached, deletes(bench).toString());
      ProcessBuilder purge =
          Processes.keyjournal("purge", "Shop.*", "--yes", "--url=" + service.url());
      for (int round = 0; round < bench.rounds(); round++) {
        service.job(RECONCILE);
        reconciles[round] = Bench.seconds(() -> service.job(RECONCILE));
        job[round] = Bench.seconds(() -> service.job(PURGE));
        checkAndReload(bench, memcached, service);
        service.job(RECONCILE);
        service.job(RECONCILE);
        command[round] = Processes.seconds(purge);
        checkAndReload(bench, memcached, service);
        shell[round] = Processes.seconds(Processes.shell(PIPELINE, memcached));
        missed = Math.max(missed, pagesLeftThenReload(bench, memcached));
        floor[round] = Processes.seconds(bare);
        Bench.require("pages left", 0, pagesLeftThenReload(bench, memcached));
      }
    }
    bench.figure("memcached-tool keys, awk and nc", Bench.median(shell), "s");
    bench.figure("the most pages that it missed in a round", (double) missed, "keys");
    bench.figure("the server alone: the deletes, then a crawl", Bench.median(floor), "s");
    bench.figure("purge, as a job", Bench.median(job), "s");
    bench.figure("keyjournal purge --yes", Bench.median(command), "s");
    bench.ratioAtLeast("pipeline / job", Bench.median(shell) / Bench.median(job), 2);
    bench.figure("a reconcile that finds no difference", Bench.median(reconciles), "s");
  }

  private static Path deletes(Bench bench) throws IOException {
    String lines =
        pages(bench)
            .mapToObj(item -> "delete " + ShopData.key(item) + " noreply\r\n")
            .collect(Collectors.joining("", "", "quit\r\n"));
    return Files.writeString(bench.scratch("deletes"), lines);
  }

  private static void checkAndReload(
      Bench bench, LocalMemcached memcached, RunningService service) {
    Bench.require(service.getJson("/v1/count?match=Shop.*"), "count", 0);
    Bench.require("pages left", 0, pagesLeftThenReload(bench, memcached));
  }

  private static long pagesLeftThenReload(Bench bench, LocalMemcached memcached) {
    long left = Bench.itemsIn(memcached) - (bench.items() + 1) / 2;
    Shape.REFERENCE.load(memcached, pages(bench));
    return left;
  }

  private static IntStream pages(Bench bench) {
    return IntStream.range(0, bench.items()).filter(item -> !ShopData.isSession(item));
  }
}
