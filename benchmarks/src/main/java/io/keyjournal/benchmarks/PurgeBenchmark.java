package io.keyjournal.benchmarks;

import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.index.IndexConfig;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.Peers;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.index.purge.Purge;
import io.keyjournal.index.purge.PurgeRequest;
import io.keyjournal.index.reconcile.Reconcile;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.Pool;
import io.keyjournal.schemas.ServerDirectory;
import io.keyjournal.schemas.operation.Progress;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.ConnectionSettings;
import java.util.List;

/**
 * Deletes the shop pages, half of the reference load: by a shell pipeline, and by the operation
 * that a purge job runs, timed until the journal and the index show it too.
 */
final class PurgeBenchmark implements Benchmark {
  private static final String PIPELINE =
      """
      memcached-tool "$1:$2" keys 2>/dev/null |
        awk '/^key=Shop\\./ { printf "delete %s noreply\\r\\n", substr($1, 5) }
             END { printf "quit\\r\\n" }' |
        nc "$1" "$2"
      """;

  @Override
  public void run(Bench bench) {
    double[] shell = new double[bench.rounds()];
    double[] ours = new double[bench.rounds()];
    double[] reconciles = new double[bench.rounds()];
    long missed = 0;
    try (LocalMemcached memcached = bench.loadedServer();
        EmbeddedKafka kafka = EmbeddedKafka.start(bench.scratch("kafka"), Ports.free());
        Journal journal = JournalLoad.open(kafka.address(), Pool.DEFAULT);
        KeyIndex index = index(bench, memcached, journal)) {
      Reconcile reconcile = new Reconcile(index, journal, ConnectionSettings.DEFAULT);
      Runnable reconciling = () -> reconcile.run(List.of(memcached.server()), Progress.NONE);
      Purge purge = new Purge(index, journal, ConnectionSettings.DEFAULT, KeyFilter.NONE);
      PurgeRequest request = PurgeRequest.of(Selection.of("Shop.*"));
      String port = Integer.toString(memcached.server().port());
      for (int round = 0; round < bench.rounds(); round++) {
        shell[round] = Commands.run(Commands.shell(PIPELINE, Ports.LOOPBACK, port)).seconds();
        missed = Math.max(missed, pagesLeftThenReload(bench, memcached));
        reconciling.run();
        reconciles[round] = Bench.seconds(reconciling);
        ours[round] = Bench.seconds(() -> purge.run("bench", request, Progress.NONE));
        Bench.require("pages in the index", 0, index.count(request.selection()));
        Bench.require("pages left", 0, pagesLeftThenReload(bench, memcached));
      }
    }
    bench.figure("memcached-tool keys, awk and nc", Bench.median(shell), "s");
    bench.figure("the most pages that it missed in a round", (double) missed, "keys");
    bench.figure("purge", Bench.median(ours), "s");
    bench.ratioAtLeast("pipeline / purge", Bench.median(shell) / Bench.median(ours), 2);
    bench.figure("a reconcile that finds no difference", Bench.median(reconciles), "s");
  }

  private static KeyIndex index(Bench bench, LocalMemcached memcached, Journal journal) {
    journal.ensureTopic();
    ServerDirectory servers = new ServerDirectory(List.of(memcached.server()));
    return KeyIndex.start(
        IndexConfig.of(bench.scratch("index"), servers, "127.0.0.1:8711"), journal, Peers.NONE);
  }

  private static long pagesLeftThenReload(Bench bench, LocalMemcached memcached) {
    try (TextClient client = new TextClient(memcached.server())) {
      long left = client.stat("curr_items") - (bench.items() + 1) / 2;
      Bench.load(memcached, bench.items());
      return left;
    }
  }
}
