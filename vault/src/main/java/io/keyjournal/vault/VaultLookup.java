package io.keyjournal.vault;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.database.Database;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.wire.Item;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Answers for one key, once the vault has passed the journal's end as it stood on asking. */
final class VaultLookup {
  private static final Duration PATIENCE = Duration.ofMillis(1500);

  /** How long a call on the key gets to finish, before the answer is a miss. */
  private static final Duration CALL_PATIENCE = Duration.ofMillis(250);

  private static final String QUERY =
      "SELECT p.checkpoint, k.server, k.intents, k.flags, k.expires_ms, k.value"
          + " FROM keyjournal_vault_progress p LEFT JOIN keyjournal_vault k"
          + " ON k.pool = p.pool AND k.key = ? AND k.state = 'protected' WHERE p.pool = ?";

  /** A row and the checkpoint that it belongs to, read in one step. */
  private record Row(Checkpoint checkpoint, Optional<Item> item, boolean isChanging) {}

  private final Journal journal;
  private final WriterStatus writer;
  private final Clock clock;
  private final Database database;
  private final Key key;
  private final long startedAt = System.nanoTime();

  VaultLookup(Journal journal, WriterStatus writer, Clock clock, Database database, Key key) {
    this.journal = journal;
    this.writer = writer;
    this.clock = clock;
    this.database = database;
    this.key = key;
  }

  Optional<Item> run() throws InterruptedException {
    Fence end = journalEnd();
    while (true) {
      long commits = writer.commits();
      Optional<Row> found = select().filter(seen -> seen.checkpoint.vouchesFor(key, end));
      if (found.isPresent() && !found.get().isChanging) {
        return found.get().item;
      }
      if (found.isPresent() && left(CALL_PATIENCE) <= 0) {
        return Optional.empty();
      }
      if (left(PATIENCE) <= 0) {
        throw new UnavailableException("the vault has not caught up with the journal");
      }
      writer.awaitCommitAfter(commits);
    }
  }

  private long left(Duration patience) {
    return patience.toNanos() - (System.nanoTime() - startedAt);
  }

  private Fence journalEnd() throws InterruptedException {
    try {
      // While Kafka is down a miss is quick, and still asks, so that its return is noticed.
      long wait = journal.ends().hasBeenSilentFor(PATIENCE) ? 0 : left(PATIENCE);
      return journal.ends().next().get(wait, TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw new UnavailableException(Causes.describe(e), e);
    } catch (TimeoutException e) {
      throw new UnavailableException("Kafka does not say where the journal ends", e);
    }
  }

  private Optional<Row> select() {
    String pool = journal.config().pool().name();
    // Connecting and migrating are left to the writer, for whom nobody waits.
    return database.hasConnected()
        ? database.query(sql -> sql.within(PATIENCE).first(QUERY, this::read, key.bytes(), pool))
        : Optional.empty();
  }

  private Row read(ResultSet row) throws SQLException {
    Checkpoint checkpoint = JsonColumn.read(row.getString(1), Checkpoint.class);
    String server = row.getString(2);
    Deadline deadline = KeyRows.deadline(row, 5);
    long now = clock.millis();
    if (server == null || deadline.hasPassed(now) || checkpoint.mayHaveFlushed(server, now)) {
      return new Row(checkpoint, Optional.empty(), false);
    }
    return new Row(
        checkpoint,
        Optional.of(Item.of(key, (int) row.getLong(4), deadline, row.getBytes(6))),
        JsonColumn.read(row.getString(3), OpenIntents.Call[].class).length > 0);
  }
}
