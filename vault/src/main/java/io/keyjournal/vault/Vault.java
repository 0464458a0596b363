package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.database.Database;
import io.keyjournal.database.Durability;
import io.keyjournal.database.Schema;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalEnd;
import io.keyjournal.wire.Item;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * Keeps the current value of every journaled key that matches the guard. Any number of nodes may
 * share one PostgreSQL database: one of them writes, and all of them answer. Thread-safe.
 */
public final class Vault implements AutoCloseable {
  private static final Schema SCHEMA = new Schema("vault", 1);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

  private final Database database;
  private final Wiring wiring;
  private final Keeper keeper;
  private final Thread thread;
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder doubts = new LongAdder();

  private Vault(Journal journal, VaultConfig config, IndexedKeys index, Clock clock) {
    database = new Database(config.database(), SCHEMA, Durability.QUICK);
    Ownership ownership = new Ownership(database, journal.config().pool());
    wiring =
        new Wiring(journal, config, index, clock, ownership, new JournalEnd(journal), new Pulse());
    keeper = new Keeper(wiring);
    thread = Threads.daemons("vault").newThread(keeper);
  }

  /** Returns at once. The vault outlasts outages of Kafka, memcached and its database. */
  public static Vault start(Journal journal, VaultConfig config, IndexedKeys index, Clock clock) {
    Vault vault = new Vault(journal, config, index, clock);
    vault.thread.start();
    return vault;
  }

  /**
   * The key's value, unless anything journaled before this call ended or replaced it.
   *
   * @throws UnavailableException in doubt, after about a second and a half
   */
  public Optional<Item> find(Key key) {
    try {
      Optional<Item> item =
          wiring.config().guarded().matches(key)
              ? new Lookup(wiring, database, key).run()
              : Optional.empty();
      (item.isPresent() ? hits : misses).increment();
      return item;
    } catch (UnavailableException e) {
      doubts.increment();
      throw e;
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /** Whether the vault has lately heard from both its database and Kafka. */
  public boolean isReady() {
    return wiring.pulse().isFresh();
  }

  public VaultMetrics metrics() {
    Pulse pulse = wiring.pulse();
    return new VaultMetrics(
        hits.sum(),
        misses.sum(),
        doubts.sum(),
        pulse.copied.sum(),
        pulse.lagEvents(),
        pulse.leading);
  }

  /** Asks the database, at a cost that grows with the number of keys. */
  public VaultCounts counts() {
    return database.query(sql -> new KeyRows(sql, wiring.journal().config().pool()).counts());
  }

  @Override
  public void close() {
    keeper.stop();
    thread.interrupt();
    Threads.await(thread, STOP_PATIENCE);
    wiring.end().close();
    database.close();
  }
}
