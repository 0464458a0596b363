package io.keyjournal.sink.store.sql;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.database.Database;
import io.keyjournal.sink.store.DamagedSnapshotException;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotId;
import java.util.List;
import java.util.function.Consumer;

/** Reads a part a chunk at a time, so that a slow handler holds no connection and little memory. */
final class PartReader {
  private final Database database;
  private final SnapshotId snapshot;
  private final Part part;
  private final long id;

  PartReader(Database database, SnapshotId snapshot, Part part) {
    this.database = database;
    this.snapshot = snapshot;
    this.part = part;
    id = PartTable.idOf(part);
  }

  void readChecked(Consumer<SnapshotEntry> handler, Progress progress) {
    RowChecksum checksum = new RowChecksum();
    readChunks(
        EntryRows.COLUMNS,
        entries -> {
          progress.stopIfCancelled();
          long before = checksum.bytes();
          entries.forEach(checksum::add);
          entries.forEach(handler);
          progress.advance(checksum.bytes() - before);
        });
    if (!part.contents().pieces().equals(List.of(checksum.asPiece(id)))) {
      throw damaged("do not match their checksum");
    }
  }

  void readKeys(Consumer<SnapshotEntry> handler) {
    readChunks(EntryRows.COLUMNS_BUT_VALUE, entries -> entries.forEach(handler));
  }

  List<SnapshotEntry> find(Key key) {
    return select(EntryRows.COLUMNS, "key", key.bytes());
  }

  private void readChunks(String columns, Consumer<List<SnapshotEntry>> handler) {
    List<Integer> chunks =
        database.query(
            sql ->
                sql.list(
                    "SELECT DISTINCT chunk FROM keyjournal_entries WHERE part = ? ORDER BY chunk",
                    row -> row.getInt(1),
                    id));
    long rows = 0;
    for (int chunk : chunks) {
      List<SnapshotEntry> entries = select(columns, "chunk", chunk);
      rows += entries.size();
      handler.accept(entries);
    }
    if (rows != part.contents().entries()) {
      throw damaged("number " + rows + ", not " + part.contents().entries());
    }
  }

  private List<SnapshotEntry> select(String columns, String column, Object value) {
    String query =
        "SELECT " + columns + " FROM keyjournal_entries WHERE part = ? AND " + column + " = ?";
    try {
      return database.query(sql -> sql.list(query, EntryRows::read, id, value));
    } catch (EntryRows.MalformedException e) {
      throw damaged("were altered");
    }
  }

  private DamagedSnapshotException damaged(String fault) {
    return new DamagedSnapshotException(snapshot, "the rows of " + part.server() + " " + fault);
  }
}
