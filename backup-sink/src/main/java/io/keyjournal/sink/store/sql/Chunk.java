package io.keyjournal.sink.store.sql;

import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.SnapshotEntry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that wait in memory to be stored together, in the quickest way that a database has. */
sealed interface Chunk permits CopyChunk, Chunk.Inserts {
  String COLUMNS = "part, chunk, kind, flags, cas, expires_ms, key, value";

  void add(long part, int chunk, SnapshotEntry entry);

  /** Stores the rows and forgets them. */
  void store(Sql sql) throws SQLException;

  /** Rows for SQLite, as a batch of inserts. */
  final class Inserts implements Chunk {
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    @Override
    public void add(long part, int chunk, SnapshotEntry entry) {
      rows.add(
          new @Nullable Object[] {
            part,
            chunk,
            entry.kind().code(),
            Integer.toUnsignedLong(entry.flags()),
            entry.cas(),
            entry.deadline().isNever() ? null : entry.expiresAt(),
            entry.copyKey().bytes(),
            entry.copyValue()
          });
    }

    @Override
    public void store(Sql sql) throws SQLException {
      String insert = "INSERT INTO keyjournal_entries (" + COLUMNS + ") VALUES (?,?,?,?,?,?,?,?)";
      sql.batch(insert, rows, Sql::bind);
      rows.clear();
    }
  }
}
