package io.keyjournal.benchmarks;

import io.keyjournal.cli.demo.ShopData;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.testkit.LocalPostgres;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.vault.IndexedKeys;
import io.keyjournal.vault.Vault;
import io.keyjournal.wire.ConnectionSettings;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * How long a guarded write takes to reach the vault, at a steady rate. The writes are journaled as
 * the library does it, but a tick's worth at a time, since each of its calls waits for Kafka.
 */
final class VaultBenchmark implements Benchmarks.Row {
  private static final int TICKS_PER_SECOND = 20;
  private static final int WARM_UP_SECONDS = 10;

  @Override
  public void run(Bench bench) {
    measure(bench, "SQLite", new JdbcUrl.Sqlite(bench.scratch("vault.db")));
    String password = UUID.randomUUID().toString();
    try (LocalPostgres postgres = LocalPostgres.start("bench", password)) {
      String url = "jdbc:postgresql://%s/postgres?user=bench&password=%s";
      measure(bench, "PostgreSQL", JdbcUrl.parse(url.formatted(postgres.server(), password)));
    }
  }

  private static void measure(Bench bench, String name, JdbcUrl database) {
    int perTick = bench.size("rate", 10_000) / TICKS_PER_SECOND;
    int ticks = bench.size("seconds", 20) * TICKS_PER_SECOND;
    try (LocalMemcached memcached = Bench.emptyServer();
        Journal journal = new Journal(JournalConfig.of(TestKafka.address(), TestKafka.newPool()))) {
      journal.ensureTopic();
      ServerDirectory servers = new ServerDirectory(List.of(memcached.server()));
      Vault.Config config =
          new Vault.Config(
              database, KeyFilter.of("session:*"), servers, ConnectionSettings.DEFAULT);
      try (Vault vault = Vault.start(journal, config, IndexedKeys.NONE, Clock.systemUTC());
          Load load = new Load(memcached.server(), journal, vault)) {
        load.run(WARM_UP_SECONDS * TICKS_PER_SECOND, perTick);
        long start = System.nanoTime();
        double[] delays = load.run(ticks, perTick);
        double seconds = (System.nanoTime() - start) / 1e9;
        load.awaitAll();
        Bench.require("protected keys", load.written, vault.counts().protectedKeys());
        bench.figure(name + ": writes", ticks * perTick / seconds, "a second");
        bench.figure(name + ": write to vault, median", Bench.median(delays), "s");
        bench.figure(
            name + ": write to vault, p99 (target: under 1)", Bench.percentile(99, delays), "s");
      }
    }
  }

  /** An app that writes new sessions, and watches for one of each tick to reach the vault. */
  private static final class Load implements AutoCloseable {
    private final Server server;
    private final TextClient client;
    private final Journal journal;
    private final Vault vault;
    private final ExecutorService watchers = Executors.newFixedThreadPool(8);
    private int written;

    Load(Server server, Journal journal, Vault vault) {
      this.server = server;
      this.journal = journal;
      this.vault = vault;
      client = new TextClient(server);
    }

    /** Delays count from when a write was due, so that falling behind cannot hide any. */
    double[] run(int ticks, int perTick) {
      List<CompletableFuture<Double>> delays = new ArrayList<>();
      long start = System.nanoTime();
      for (int tick = 0; tick < ticks; tick++) {
        long due = start + TimeUnit.SECONDS.toNanos(tick) / TICKS_PER_SECOND;
        LockSupport.parkNanos(due - System.nanoTime());
        write(written, written + perTick);
        written += perTick;
        Key last = key(written - 1);
        delays.add(CompletableFuture.supplyAsync(() -> (arrival(last) - due) / 1e9, watchers));
      }
      return delays.stream().mapToDouble(CompletableFuture::join).toArray();
    }

    private static Key key(int session) {
      return Key.of(ShopData.key(2 * session));
    }

    private void write(int from, int to) {
      journal(
          from, to, (i, now) -> new Intent.Announced("i-" + i, key(i), server.name(), now, "app"));
      for (int session = from; session < to; session++) {
        client.setQuietly(key(session).toString(), 0, 86_400, ShopData.value(session));
      }
      client.sync();
      journal(
          from,
          to,
          (i, now) ->
              new Command.Set(
                  key(i),
                  server.name(),
                  Deadline.ofTtl(86_400, now),
                  0,
                  true,
                  "i-" + i,
                  now,
                  "app"));
    }

    private void journal(int from, int to, BiFunction<Integer, Long, Event> event) {
      long now = System.currentTimeMillis();
      JournalLoad.publish(journal, IntStream.range(from, to), i -> event.apply(i, now));
    }

    private long arrival(Key key) {
      long giveUpAt = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
      while (System.nanoTime() - giveUpAt < 0) {
        try {
          if (vault.find(key).isPresent()) {
            return System.nanoTime();
          }
        } catch (UnavailableException lagging) {
          // The delay goes on growing.
        }
      }
      throw new IllegalStateException("a write never reached the vault");
    }

    /** The last hundred keys cover every partition. */
    void awaitAll() {
      IntStream.range(Math.max(0, written - 100), written)
          .forEach(session -> arrival(key(session)));
    }

    @Override
    public void close() {
      watchers.shutdownNow();
      client.close();
    }
  }
}
