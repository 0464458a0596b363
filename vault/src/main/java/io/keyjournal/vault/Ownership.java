package io.keyjournal.vault;

import io.keyjournal.core.Pool;
import io.keyjournal.database.Database;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.database.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Which node writes a pool's vault. Every write checks it in its own transaction, so a node that
 * was replaced can do no harm, and taking over too early costs only time.
 */
final class Ownership {
  /** Another node writes now, or the database has gone back in time, as after a failover. */
  static final class LostException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** The beat goes up with every transaction of the owner. */
  record Status(String owner, long beat, Checkpoint checkpoint) {}

  /** After a failover of the database, the old connection may never answer or close. */
  private static final Duration SILENCE = Duration.ofSeconds(30);

  private final Database database;
  private final String pool;
  private final String self = UUID.randomUUID().toString();

  /** The beat that our last transaction left. Any other means that the rows are not as we think. */
  private long beat;

  Ownership(Database database, Pool pool) {
    this.database = database;
    this.pool = pool.name();
  }

  Status status() {
    return database.query(
        sql -> {
          Optional<Status> status = read(sql.within(SILENCE));
          if (status.isEmpty()) {
            sql.update(
                "INSERT INTO keyjournal_vault_progress (pool, owner, beat, checkpoint)"
                    + " VALUES (?, '', 0, ?) ON CONFLICT (pool) DO NOTHING",
                pool,
                Json.write(Checkpoint.empty()));
            status = read(sql);
          }
          return status.orElseThrow();
        });
  }

  private Optional<Status> read(Sql sql) throws SQLException {
    return sql.first(
        "SELECT owner, beat, checkpoint FROM keyjournal_vault_progress WHERE pool = ?",
        row ->
            new Status(
                row.getString(1), row.getLong(2), Json.read(row.getString(3), Checkpoint.class)),
        pool);
  }

  boolean isOurs(Status status) {
    return status.owner.equals(self);
  }

  /** Takes over, unless someone has written since the status was read. */
  boolean take(Status seen) {
    String statement =
        "UPDATE keyjournal_vault_progress SET owner = ?, beat = beat + 1"
            + " WHERE pool = ? AND beat = ?";
    beat = seen.beat + 1;
    return database.query(sql -> sql.within(SILENCE).update(statement, self, pool, seen.beat)) == 1;
  }

  /** Runs work in one transaction with the checkpoint that it returns. */
  Checkpoint commit(Database.Query<Checkpoint> work) {
    AtomicReference<Checkpoint> reached = new AtomicReference<>();
    database.transaction(
        sql -> {
          lock(sql.within(SILENCE));
          reached.set(work.run(sql));
          sql.update(
              "UPDATE keyjournal_vault_progress SET checkpoint = ? WHERE pool = ?",
              Json.write(Objects.requireNonNull(reached.get())),
              pool);
        });
    return Objects.requireNonNull(reached.get());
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
