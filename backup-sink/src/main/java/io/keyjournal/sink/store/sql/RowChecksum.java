package io.keyjournal.sink.store.sql;

import io.keyjournal.sink.store.Contents;
import io.keyjournal.sink.store.SnapshotEntry;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/** The sum of the rows' checksums, since a table gives its rows back in any order. */
final class RowChecksum {
  private final ByteBuffer numbers = ByteBuffer.allocate(28);
  private final CRC32C crc = new CRC32C();
  private long sum;
  private long bytes;

  void add(SnapshotEntry entry) {
    numbers.clear();
    numbers.putInt(entry.kind().code()).putInt(entry.keyLength()).putInt(entry.flags());
    numbers.putLong(entry.cas()).putLong(entry.expiresAt());
    crc.reset();
    crc.update(numbers.array());
    crc.update(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
    crc.update(entry.valueBuffer(), entry.valueOffset(), entry.valueLength());
    sum += crc.getValue();
    bytes += numbers.capacity() + entry.keyLength() + entry.valueLength();
  }

  long bytes() {
    return bytes;
  }

  Contents.Piece asPiece(long part) {
    return new Contents.Piece(
        Long.toString(part), bytes, "crc32c-sum:" + HexFormat.of().toHexDigits(sum));
  }
}
