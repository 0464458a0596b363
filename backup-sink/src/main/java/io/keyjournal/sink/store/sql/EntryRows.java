package io.keyjournal.sink.store.sql;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.SnapshotEntry;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** An entry as a row of {@code keyjournal_entries}. */
final class EntryRows {
  static final String COLUMNS = "part, chunk, kind, flags, cas, expires_ms, key, value";
  static final String COLUMNS_BUT_VALUE = "part, chunk, kind, flags, cas, expires_ms, key, NULL";

  /** Each kind's place is its code in the table. */
  private static final List<SnapshotEntry.Kind> KINDS =
      List.of(SnapshotEntry.Kind.ITEM, SnapshotEntry.Kind.TOMBSTONE, SnapshotEntry.Kind.DEADLINE);

  /** A row that no snapshot can have written. */
  static final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private EntryRows() {}

  static int code(SnapshotEntry.Kind kind) {
    return KINDS.indexOf(kind);
  }

  /** The entry owns its buffers, as one from {@link #copy} does. */
  static void bind(PreparedStatement row, long part, int chunk, SnapshotEntry entry)
      throws SQLException {
    Sql.bind(
        row,
        part,
        chunk,
        code(entry.kind()),
        Integer.toUnsignedLong(entry.flags()),
        entry.cas(),
        entry.deadline().isNever() ? null : entry.expiresAt(),
        entry.keyBuffer(),
        entry.valueBuffer());
  }

  static SnapshotEntry copy(SnapshotEntry entry) {
    return new SnapshotEntry()
        .start(entry.kind(), entry.copyKey())
        .value(entry.copyValue(), 0, entry.valueLength())
        .flags(entry.flags())
        .cas(entry.cas())
        .expiresAt(entry.expiresAt());
  }

  static SnapshotEntry read(ResultSet row) throws SQLException {
    int kind = row.getInt(3);
    long flags = row.getLong(4);
    byte[] key = row.getBytes(7);
    boolean isKey = key != null && key.length > 0 && key.length <= Key.MAX_LENGTH;
    if (kind < 0 || kind >= KINDS.size() || flags >>> Integer.SIZE != 0 || !isKey) {
      throw new MalformedException();
    }
    long expires = row.getLong(6);
    SnapshotEntry entry = new SnapshotEntry().start(KINDS.get(kind), key, 0, key.length);
    entry.expiresAt(row.wasNull() ? Deadline.NEVER.epochMillis() : expires);
    entry.flags((int) flags).cas(row.getLong(5));
    byte[] value = row.getBytes(8);
    return value == null ? entry : entry.value(value, 0, value.length);
  }
}
