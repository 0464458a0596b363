package io.keyjournal.sink.store.sql;

import io.keyjournal.core.thread.Threads;
import io.keyjournal.sink.store.Contents;
import io.keyjournal.sink.store.PartWriter;
import io.keyjournal.sink.store.SnapshotEntry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Writes a part in chunks, each a transaction of its own, so that it holds no connection and no
 * lock while it waits for memcached. One chunk fills while the one before is stored.
 */
final class SqlPartWriter implements PartWriter {
  private static final int CHUNK_BYTES = 1 << 20;

  private final PartTable parts;
  private final long part;
  private final Contents.Counter counter = new Contents.Counter();
  private final RowChecksum checksum = new RowChecksum();
  private Chunk chunk;
  private CompletableFuture<Chunk> storing;
  private int chunks;
  private long storedBytes;

  SqlPartWriter(PartTable parts, long part, Supplier<Chunk> newChunk) {
    this.parts = parts;
    this.part = part;
    chunk = newChunk.get();
    storing = CompletableFuture.completedFuture(newChunk.get());
  }

  @Override
  public void write(SnapshotEntry entry) {
    counter.count(entry);
    checksum.add(entry);
    chunk.add(part, chunks, entry);
    if (checksum.bytes() - storedBytes >= CHUNK_BYTES) {
      storeChunk();
    }
  }

  private void storeChunk() {
    Chunk full = chunk;
    chunk = Threads.result(storing);
    storing =
        Threads.call(
            "sql-chunk",
            () -> {
              parts.store(part, full);
              return full;
            });
    chunks++;
    storedBytes = checksum.bytes();
  }

  @Override
  public Contents finish() {
    storeChunk();
    Threads.result(storing);
    return counter.in(List.of(checksum.asPiece(part)));
  }

  /** The snapshot's writer then discards every part that its manifest does not name. */
  @Override
  public void close() {
    storing.exceptionally(failure -> chunk).join();
  }
}
