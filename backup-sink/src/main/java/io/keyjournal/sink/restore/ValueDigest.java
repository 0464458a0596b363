package io.keyjournal.sink.restore;

import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Item;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Stands for a value and its flags, so that they can be recognised without being kept. */
final class ValueDigest {
  private ValueDigest() {}

  static long of(SnapshotEntry entry) {
    return of(entry.flags(), entry.valueBuffer(), entry.valueOffset(), entry.valueLength());
  }

  static long of(Item item) {
    return of(item.flags(), item.buffer(), item.offset(), item.size());
  }

  /** Two polynomials give 64 bits, at the speed of the processor's own instructions. */
  private static long of(int flags, byte[] buffer, int offset, int length) {
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(buffer, offset, length);
    low.update(buffer, offset, length);
    return (high.getValue() << 32 | low.getValue())
        ^ ((long) flags << 32 | length) * 0x9E37_79B9_7F4A_7C15L;
  }
}
