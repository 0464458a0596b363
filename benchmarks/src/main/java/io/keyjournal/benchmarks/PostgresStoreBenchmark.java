package io.keyjournal.benchmarks;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.LocalPostgres;
import java.util.UUID;

/** A whole snapshot into PostgreSQL, beside {@code psql \copy} of its rows into the same table. */
final class PostgresStoreBenchmark implements Benchmarks.Row {
  private final String password = UUID.randomUUID().toString();

  @Override
  public void run(Bench bench) {
    try (LocalMemcached memcached = bench.loadedServer();
        LocalPostgres postgres = LocalPostgres.start("bench", password)) {
      Server server = postgres.server();
      String url = "jdbc:postgresql://" + server + "/postgres?user=bench&password=" + password;
      ProcessBuilder snapshot =
          Processes.keyjournal("snapshot", "--servers=" + memcached.address(), "--to=" + url);
      String asText = "'" + bench.scratch("rows.txt") + "'";
      String asBinary = "'" + bench.scratch("rows.bin") + "' binary";
      bench.figure("first snapshot, which makes the tables", Processes.seconds(snapshot), "s");
      psql(server, "\\copy keyjournal_entries to " + asText);
      psql(server, "\\copy keyjournal_entries to " + asBinary);

      double[] ours = new double[bench.rounds()];
      double[] text = new double[bench.rounds()];
      double[] binary = new double[bench.rounds()];
      for (int round = 0; round < bench.rounds(); round++) {
        ours[round] = load(bench, server, snapshot);
        text[round] = load(bench, server, copyFrom(server, asText));
        binary[round] = load(bench, server, copyFrom(server, asBinary));
      }
      bench.figure("keyjournal snapshot, from memcached", Bench.median(ours), "s");
      bench.figure("psql \\copy, from a text file", Bench.median(text), "s");
      bench.figure("psql \\copy, from a binary file", Bench.median(binary), "s");
      bench.ratioAtMost(
          "our time over the binary one's", Bench.median(ours) / Bench.median(binary), 2);
    }
  }

  private double load(Bench bench, Server server, ProcessBuilder loader) {
    psql(server, "TRUNCATE keyjournal_snapshots, keyjournal_parts, keyjournal_entries");
    psql(server, "CHECKPOINT");
    double seconds = Processes.seconds(loader);
    String count = psql(server, "SELECT count(*) FROM keyjournal_entries");
    Bench.require("rows", bench.items(), Long.parseLong(count));
    return seconds;
  }

  private ProcessBuilder copyFrom(Server server, String file) {
    return psqlCommand(server, "\\copy keyjournal_entries from " + file);
  }

  private String psql(Server server, String command) {
    return Processes.run(psqlCommand(server, command)).output().strip();
  }

  private ProcessBuilder psqlCommand(Server server, String command) {
    String database = "postgresql://bench@" + server + "/postgres";
    ProcessBuilder psql = LocalPostgres.program("psql").command("-XAt", "-c", command, database);
    psql.environment().put("PGPASSWORD", password);
    return psql;
  }
}
