package io.keyjournal.sink.store.sql;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.database.Database;
import io.keyjournal.sink.store.DamagedSnapshotException;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotEntry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Reads a part a chunk at a time, so that a slow handler holds no connection and little memory. */
final class PartReader {
  private static final String COLUMNS_BUT_VALUE = Chunk.COLUMNS.replace("value", "NULL");
  private static final SnapshotEntry.Kind[] KINDS = SnapshotEntry.Kind.values();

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
        Chunk.COLUMNS,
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
    readChunks(COLUMNS_BUT_VALUE, entries -> entries.forEach(handler));
  }

  List<SnapshotEntry> find(Key key) {
    return select(Chunk.COLUMNS, "key", key.bytes());
  }

  private void readChunks(String columns, Consumer<List<SnapshotEntry>> handler) {
    String chunks = "SELECT DISTINCT chunk FROM keyjournal_entries WHERE part = ? ORDER BY chunk";
    long rows = 0;
    for (int chunk : database.list(chunks, row -> row.getInt(1), id)) {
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
    return database.list(query, this::entry, id, value);
  }

  private SnapshotEntry entry(ResultSet row) throws SQLException {
    int kind = row.getInt(3);
    long flags = row.getLong(4);
    byte[] key = row.getBytes(7);
    boolean isKey = key != null && key.length > 0 && key.length <= Key.MAX_LENGTH;
    if (kind < 0 || kind >= KINDS.length || flags >>> Integer.SIZE != 0 || !isKey) {
      throw damaged("were altered");
    }
    long expires = row.getLong(6);
    SnapshotEntry entry = new SnapshotEntry().start(KINDS[kind], key, 0, key.length);
    entry.expiresAt(row.wasNull() ? Deadline.NEVER.epochMillis() : expires);
    entry.flags((int) flags).cas(row.getLong(5));
    byte[] value = row.getBytes(8);
    return value == null ? entry : entry.value(value, 0, value.length);
  }

  private DamagedSnapshotException damaged(String fault) {
    return new DamagedSnapshotException(snapshot, "the rows of " + part.server() + " " + fault);
  }
}
