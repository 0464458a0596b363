package io.keyjournal.sink.store.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.SnapshotEntry;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Rows for PostgreSQL, in the binary format of {@code COPY}. */
final class CopyChunk implements Chunk {
  /** The signature, no flags and no extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private static final byte[] TRAILER = {-1, -1};
  private static final short FIELDS = 8;
  private static final int NULL = -1;
  private static final int MAX_ROW_OVERHEAD = 80;

  /** The server starts on a message only once it has all of it. */
  private static final int MESSAGE_BYTES = 64 * 1024;

  private ByteBuffer rows = ByteBuffer.allocate(MESSAGE_BYTES);

  @Override
  public void add(long part, int chunk, SnapshotEntry entry) {
    reserve(MAX_ROW_OVERHEAD + entry.keyLength() + entry.valueLength());
    rows.putShort(FIELDS);
    rows.putInt(Long.BYTES).putLong(part);
    rows.putInt(Integer.BYTES).putInt(chunk);
    rows.putInt(Integer.BYTES).putInt(entry.kind().code());
    rows.putInt(Long.BYTES).putLong(Integer.toUnsignedLong(entry.flags()));
    rows.putInt(Long.BYTES).putLong(entry.cas());
    if (entry.deadline().isNever()) {
      rows.putInt(NULL);
    } else {
      rows.putInt(Long.BYTES).putLong(entry.expiresAt());
    }
    rows.putInt(entry.keyLength()).put(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
    rows.putInt(entry.valueLength());
    rows.put(entry.valueBuffer(), entry.valueOffset(), entry.valueLength());
  }

  private void reserve(int bytes) {
    if (rows.remaining() < bytes) {
      rows = ByteBuffer.allocate(rows.capacity() * 3 / 2 + bytes).put(rows.flip());
    }
  }

  @Override
  public void store(Sql sql) throws SQLException {
    CopyIn copy =
        sql.connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY keyjournal_entries (" + COLUMNS + ") FROM STDIN BINARY");
    try {
      copy.writeToCopy(HEADER, 0, HEADER.length);
      for (int at = 0; at < rows.position(); at += MESSAGE_BYTES) {
        copy.writeToCopy(rows.array(), at, Math.min(MESSAGE_BYTES, rows.position() - at));
      }
      copy.writeToCopy(TRAILER, 0, TRAILER.length);
      copy.endCopy();
    } catch (SQLException e) {
      // A connection in mid-copy would block its next statement for ever.
      sql.connection().abort(Runnable::run);
      throw e;
    }
    rows.clear();
  }
}
