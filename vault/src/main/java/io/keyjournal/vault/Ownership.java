package io.keyjournal.vault;

import io.keyjournal.core.Pool;
import io.keyjournal.database.Database;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.database.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Which node writes a pool's vault. Every write checks it in its own transaction, so a node that
 * was replaced can do no harm, and taking over too early costs only time.
 */
final class Ownership {
  /** Another node writes now, or the database has gone back in time, as after a failover. */
  static final class LostException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /**
   * The pool's row of {@code keyjournal_vault_progress}. The beat goes up with every transaction of
   * the owner.
   */
  record Row(String owner, long beat, Checkpoint checkpoint) {}

  /** After a failover of the database, the old connection may never answer or close. */
  private static final Duration SILENCE = Duration.ofSeconds(30);

  private static final long TAKEOVER_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Database database;
  private final String pool;
  private final String self = UUID.randomUUID().toString();

  /** The beat that our last transaction left. Any other means that the rows are not as we think. */
  private long beat;

  /** The last beat that was read, and since when it has stood. */
  private long seenBeat = -1;

  private long seenAt;

  /** A node that starts is most often the owner's own restart, so it does not wait. */
  private boolean isNewcomer = true;

  Ownership(Database database, Pool pool) {
    this.database = database;
    this.pool = pool.name();
  }

  Row read() {
    return database.query(
        sql -> {
          Optional<Row> row = read(sql.within(SILENCE));
          if (row.isEmpty()) {
            sql.update(
                "INSERT INTO keyjournal_vault_progress (pool, owner, beat, checkpoint)"
                    + " VALUES (?, '', 0, ?) ON CONFLICT (pool) DO NOTHING",
                pool,
                JsonColumn.write(Checkpoint.empty()));
            row = read(sql);
          }
          return row.orElseThrow();
        });
  }

  private Optional<Row> read(Sql sql) throws SQLException {
    return sql.first(
        "SELECT owner, beat, checkpoint FROM keyjournal_vault_progress WHERE pool = ?",
        row ->
            new Row(
                row.getString(1),
                row.getLong(2),
                JsonColumn.read(row.getString(3), Checkpoint.class)),
        pool);
  }

  /** Takes over from an owner that has gone quiet, unless it has written since the row was read. */
  boolean takeIfVacant(Row seen) {
    if (seen.beat != seenBeat) {
      seenBeat = seen.beat;
      seenAt = System.nanoTime();
    }
    boolean isVacant =
        isNewcomer
            || seen.owner.isEmpty()
            || seen.owner.equals(self)
            || System.nanoTime() - seenAt > TAKEOVER_NANOS;
    String take =
        "UPDATE keyjournal_vault_progress SET owner = ?, beat = beat + 1"
            + " WHERE pool = ? AND beat = ?";
    beat = seen.beat + 1;
    boolean taken =
        isVacant
            && database.query(sql -> sql.within(SILENCE).update(take, self, pool, seen.beat)) == 1;
    isNewcomer &= !taken;
    return taken;
  }

  /** Runs work in one transaction with the checkpoint that it returns. */
  Checkpoint commit(boolean durably, Database.Query<Checkpoint> work) {
    String update = "UPDATE keyjournal_vault_progress SET checkpoint = ? WHERE pool = ?";
    Database.Query<Checkpoint> transaction =
        sql -> {
          lock(sql.within(SILENCE));
          Checkpoint reached = work.run(sql);
          sql.update(update, JsonColumn.write(reached), pool);
          return reached;
        };
    // PostgreSQL syncs every commit within a second by itself.
    return durably ? database.commitDurably(transaction) : database.commit(transaction);
  }

  private void lock(Sql sql) throws SQLException {
    if (database.url() instanceof JdbcUrl.Postgres) {
      // A node that froze or was cut off would otherwise hold the lock against its successor.
      sql.update("SET LOCAL idle_in_transaction_session_timeout = '15s'");
      // A plan that was made for a small table would be kept while a burst of writes fills it.
      sql.update("SET LOCAL enable_seqscan = off");
      // A commit that a crash undoes takes its offsets with it, and is made again.
      sql.update("SET LOCAL synchronous_commit = off");
    }
    String statement =
        "UPDATE keyjournal_vault_progress SET beat = beat + 1"
            + " WHERE pool = ? AND owner = ? AND beat = ?";
    if (sql.update(statement, pool, self, beat++) != 1) {
      throw new LostException();
    }
  }
}
