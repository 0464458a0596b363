package io.keyjournal.sink.store.sql;

import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.SnapshotEntry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Rows for SQLite, as a batch of inserts. */
final class InsertChunk implements Chunk {
  private record Row(long part, int chunk, SnapshotEntry entry) {}

  private final List<Row> rows = new ArrayList<>();

  @Override
  public void add(long part, int chunk, SnapshotEntry entry) {
    rows.add(new Row(part, chunk, EntryRows.copy(entry)));
  }

  @Override
  public void store(Sql sql) throws SQLException {
    sql.batch(
        "INSERT INTO keyjournal_entries (" + EntryRows.COLUMNS + ") VALUES (?,?,?,?,?,?,?,?)",
        rows,
        (insert, row) -> EntryRows.bind(insert, row.part, row.chunk, row.entry));
    rows.clear();
  }
}
