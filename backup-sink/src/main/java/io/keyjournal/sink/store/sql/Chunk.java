package io.keyjournal.sink.store.sql;

import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.SnapshotEntry;
import java.sql.SQLException;

/** Rows that wait in memory to be stored together, in the quickest way that a database has. */
sealed interface Chunk permits CopyChunk, InsertChunk {
  void add(long part, int chunk, SnapshotEntry entry);

  /** Stores the rows and forgets them. */
  void store(Sql sql) throws SQLException;
}
