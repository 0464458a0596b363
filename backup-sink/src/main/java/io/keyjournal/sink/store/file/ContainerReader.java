package io.keyjournal.sink.store.file;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.keyjournal.sink.store.Contents;
import io.keyjournal.sink.store.SnapshotEntry;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Reads what {@link ContainerWriter} wrote. Each block has a checksum of its own, so no entry of an
 * altered block is delivered.
 */
final class ContainerReader {
  private static final SnapshotEntry.Kind[] KINDS = SnapshotEntry.Kind.values();

  /** memcached's largest item is 1 GiB. */
  private static final long LARGEST_BLOCK = (1L << 30) + (1 << 20);

  private final InputStream in;
  private final long fileSize;
  private final ContainerFormat format;
  private final SnapshotEntry entry = new SnapshotEntry();
  private byte[] packed = new byte[0];
  private byte[] block = new byte[0];
  private int at;

  ContainerReader(InputStream in, Contents.Piece file) {
    this.in = new BufferedInputStream(in, 4096);
    fileSize = file.bytes();
    format = ContainerFormat.of(file.name());
  }

  /** Delivers as many entries as the manifest says that there are. */
  void read(long entries, Consumer<SnapshotEntry> handler) throws IOException {
    AvroBuffer header = format.header();
    fill(header.size() + ContainerFormat.SYNC_LENGTH);
    require(Arrays.equals(packed, 0, header.size(), header.array(), 0, header.size()));
    ContainerFormat.loadCodec();
    try (ZstdDecompressCtx zstd = new ZstdDecompressCtx()) {
      for (long left = entries; left > 0; ) {
        left -= readFramingLong();
        int size = unpack(zstd, readFramingLong());
        for (at = 0; at < size; ) {
          handler.accept(decode());
        }
      }
    }
    require(in.read() < 0);
  }

  private int unpack(ZstdDecompressCtx zstd, long length) throws IOException {
    require(length > 0 && length <= Math.min(fileSize, LARGEST_BLOCK));
    fill((int) length + ContainerFormat.SYNC_LENGTH);
    try {
      long size = Zstd.getFrameContentSize(packed, 0, (int) length);
      require(size > 0 && size <= LARGEST_BLOCK);
      block = atLeast(block, (int) size);
      return zstd.decompressByteArray(block, 0, block.length, packed, 0, (int) length);
    } catch (ZstdException e) {
      throw new StreamCorruptedException(e.getMessage());
    }
  }

  private SnapshotEntry decode() {
    SnapshotEntry.Kind kind = KINDS[(int) readLong()];
    int keyLength = (int) readLong();
    entry.start(kind, block, at, keyLength);
    at += keyLength;
    if (readLong() == 1) {
      entry.expiresAt(readLong());
    }
    entry.cas(readLong());
    if (format == ContainerFormat.ENTRIES) {
      entry.flags((int) readLong());
      int valueLength = (int) readLong();
      entry.value(block, at, valueLength);
      at += valueLength;
      int serverLength = (int) readLong();
      at += serverLength;
    }
    return entry;
  }

  private long readLong() {
    byte[] bytes = block;
    int next = at;
    long zigzag = 0;
    int shift = 0;
    byte piece;
    do {
      piece = bytes[next++];
      zigzag |= (piece & 0x7FL) << shift;
      shift += 7;
    } while (piece < 0);
    at = next;
    return zigzag >>> 1 ^ -(zigzag & 1);
  }

  private long readFramingLong() throws IOException {
    block = atLeast(block, 10);
    int length = 0;
    do {
      require(length < 10);
      fill(1);
      block[length++] = packed[0];
    } while (packed[0] < 0);
    at = 0;
    return readLong();
  }

  private void fill(int length) throws IOException {
    packed = atLeast(packed, length);
    if (in.readNBytes(packed, 0, length) < length) {
      throw new EOFException();
    }
  }

  private static byte[] atLeast(byte[] buffer, int length) {
    return buffer.length >= length ? buffer : new byte[length + Math.min(length, 1 << 18)];
  }

  private static void require(boolean wellFormed) throws StreamCorruptedException {
    if (!wellFormed) {
      throw new StreamCorruptedException();
    }
  }
}
