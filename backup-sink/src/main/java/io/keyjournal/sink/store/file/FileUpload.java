package io.keyjournal.sink.store.file;

import io.keyjournal.core.thread.Threads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A new file, which is flushed to disk as it grows so that finishing it has little to wait for. */
final class FileUpload implements Blobs.Upload {
  private static final long FLUSH_EVERY = 8L << 20;

  private final FileChannel file;
  private CompletableFuture<Void> flushing = CompletableFuture.completedFuture(null);
  private long unflushed;

  FileUpload(FileChannel file) {
    this.file = file;
  }

  @Override
  public void write(byte[] buffer, int offset, int length) throws IOException {
    for (ByteBuffer rest = ByteBuffer.wrap(buffer, offset, length); rest.hasRemaining(); ) {
      unflushed += file.write(rest);
    }
    if (unflushed > FLUSH_EVERY && flushing.isDone()) {
      awaitFlush();
      unflushed = 0;
      flushing = CompletableFuture.runAsync(this::flush, work -> Threads.start("flush", work));
    }
  }

  private void flush() {
    try {
      file.force(false);
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  /** The system reports a failed write only once, so no flush may go unheard. */
  private void awaitFlush() throws IOException {
    try {
      flushing.join();
    } catch (CompletionException e) {
      throw new IOException(e.getCause());
    }
  }

  @Override
  public void finish() throws IOException {
    awaitFlush();
    file.force(true);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
