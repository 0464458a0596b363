package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.SessionLock;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.BackgroundTask;
import io.keyjournal.database.Database;
import io.keyjournal.database.Database.Durability;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.database.Schema;
import io.keyjournal.journal.Journal;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Item;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * Keeps the current value of every journaled key that matches the guard. Any number of nodes may
 * share one PostgreSQL database: one of them writes, and all of them answer. Thread-safe.
 */
public final class Vault implements AutoCloseable {

  /** Where the vault is, which keys it guards, and the servers that it copies them from. */
  public record Config(
      JdbcUrl database,
      KeyFilter guarded,
      ServerDirectory servers,
      ConnectionSettings connection) {}

  /**
   * The keys that match the guard.
   *
   * @param protectedKeys their value is in the vault
   * @param pendingKeys their value is yet to be read from its server
   * @param unprotectedKeys a server holds them, but no journaled write accounts for their value
   */
  public record Counts(long protectedKeys, long pendingKeys, long unprotectedKeys) {}

  /**
   * What this node has done since it started.
   *
   * @param doubts keys that were asked for in vain, as the vault could not vouch for an answer
   * @param copied values read from memcached into the vault
   * @param lagEvents events in the journal that the vault had not applied when last measured
   * @param leading whether this node is the one that writes; every node answers
   */
  public record Metrics(
      long hits, long misses, long doubts, long copied, long lagEvents, boolean leading) {}

  private static final Schema SCHEMA = new Schema("vault", 2);

  private final Database database;
  private final Journal journal;
  private final KeyFilter guarded;
  private final Clock clock;
  private final WriterStatus status;
  private final OfferIntake intake;
  private final StaleCopyRemover remover;
  private final BackgroundTask task;
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder doubts = new LongAdder();

  private Vault(Journal journal, Config config, IndexedKeys index, Clock clock) {
    database = new Database(config.database(), SCHEMA, Durability.QUICK);
    this.journal = journal;
    this.clock = clock;
    guarded = config.guarded();
    VaultWriter writer = new VaultWriter(journal, config, index, clock, database);
    status = writer.status;
    intake = new OfferIntake(database, journal.config().pool(), clock);
    remover = new StaleCopyRemover(config);
    task = BackgroundTask.start("vault", Duration.ZERO, writer::step, writer::close);
  }

  /** Returns at once. The vault outlasts outages of Kafka, memcached and its database. */
  public static Vault start(Journal journal, Config config, IndexedKeys index, Clock clock) {
    return new Vault(journal, config, index, clock);
  }

  /**
   * The key's value, unless anything journaled before this call ended or replaced it.
   *
   * @throws UnavailableException in doubt, after about a second and a half
   */
  public Optional<Item> find(Key key) {
    Optional<Item> item =
        guards(guarded, key.bytes()) ? ask(1, lookup -> lookup.find(key)) : Optional.empty();
    count(item);
    return item;
  }

  /**
   * As {@link #find}, for many keys at the cost of one. It leaves out those that would hold up the
   * others: a key that is unprotected, has a call under way or awaits its value, and one whose
   * value is too large.
   */
  public Map<Key, Optional<Item>> findSettled(List<Key> keys) {
    Map<Key, Optional<Item>> settled = new HashMap<>();
    List<Key> asked = new ArrayList<>();
    for (Key key : keys) {
      if (guards(guarded, key.bytes())) {
        asked.add(key);
      } else {
        settled.put(key, Optional.empty());
      }
    }
    if (!asked.isEmpty()) {
      settled.putAll(ask(asked.size(), lookup -> lookup.findSettled(asked)));
    }
    settled.values().forEach(this::count);
    return settled;
  }

  private void count(Optional<Item> answer) {
    (answer.isPresent() ? hits : misses).increment();
  }

  @FunctionalInterface
  private interface Question<T> {
    T putTo(VaultLookup lookup) throws InterruptedException;
  }

  private <T> T ask(int keys, Question<T> question) {
    try {
      return question.putTo(lookup());
    } catch (UnavailableException e) {
      doubts.add(keys);
      throw e;
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  static boolean guards(KeyFilter patterns, byte[] key) {
    return patterns.matches(key) && !SessionLock.isKey(key);
  }

  private VaultLookup lookup() {
    return new VaultLookup(journal, status, clock, database);
  }

  /**
   * Returns once the offers for guarded keys are on disk.
   *
   * @throws UnavailableException if they are not
   */
  public void offer(List<Offer> offers) {
    if (!database.hasConnected() || status.isCutOff()) {
      throw new UnavailableException("the vault does not hear from its database or Kafka");
    }
    try {
      intake.store(
          offers.stream().filter(offer -> guards(guarded, offer.item().key().bytes())).toList());
    } catch (UnavailableException e) {
      status.databaseFails = true;
      throw e;
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /** Deletes a guarded key that is about to change from those of the servers that answer. */
  public void removeCopies(Key key, List<String> servers) {
    if (guards(guarded, key.bytes())) {
      servers.stream().distinct().forEach(server -> remover.remove(server, key));
    }
  }

  /**
   * Returns once the vault reflects every event that was journaled before this call.
   *
   * @throws UnavailableException if it is behind
   */
  public void awaitCaughtUp() {
    try {
      lookup().awaitAll();
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /**
   * Deletes the values that were ended or overwritten while the servers were out of reach.
   *
   * @throws UnavailableException if the vault is behind, having deleted those that it knows of
   */
  public void removeStaleCopies(List<String> servers) {
    try {
      awaitCaughtUp();
    } finally {
      if (database.hasConnected()) {
        servers.stream()
            .distinct()
            .forEach(server -> remover.removeRecorded(server, this::staleOn));
      }
    }
  }

  private List<KeyState> staleOn(String server) {
    long latestRetry = clock.millis() + KeyState.LONGEST_RETRY_MILLIS;
    return database.query(
        sql -> new KeyRows(sql, journal.config().pool()).staleOn(server, latestRetry));
  }

  /** Whether the vault has lately heard from both its database and Kafka. */
  public boolean isReady() {
    return status.isFresh();
  }

  public Metrics metrics() {

    return new Metrics(
        hits.sum(),
        misses.sum(),
        doubts.sum(),
        status.copied.sum(),
        status.lagEvents(),
        status.leading);
  }

  /** Asks the database, at a cost that grows with the number of keys. */
  public Counts counts() {
    return database.query(sql -> new KeyRows(sql, journal.config().pool()).counts());
  }

  @Override
  public void close() {
    task.stop();
    task.close();
    remover.close();
    database.close();
  }
}
