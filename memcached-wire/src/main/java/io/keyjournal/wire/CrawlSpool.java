package io.keyjournal.wire;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A pipe through a temporary file, whose writer never waits for its reader and never fails. The
 * file has no name once it is open, so not even {@code kill -9} leaves key names behind.
 */
final class CrawlSpool implements AutoCloseable {
  private static final long CANCEL_CHECK_MILLIS = 100;

  // Not channels: an interrupt of either thread would close those.
  private final RandomAccessFile writer;
  private final RandomAccessFile reader;
  private long length;
  private boolean ended;
  private @Nullable RuntimeException failure;

  CrawlSpool() {
    try {
      Path file = Files.createTempFile("keyjournal-crawl", null, PrivateFiles.FILE);
      try {
        writer = new RandomAccessFile(file.toFile(), "rw");
        reader = new RandomAccessFile(file.toFile(), "r");
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }

  private static KeyJournalException diskFailure(IOException cause) {
    return new KeyJournalException(
        "cannot keep a list of keys in %s: %s"
            .formatted(System.getProperty("java.io.tmpdir"), Causes.describe(cause)),
        cause);
  }

  /** Once the spool has ended, failed or been closed, this discards the bytes. */
  synchronized void write(ByteBuffer bytes) {
    if (ended) {
      return;
    }
    try {
      writer.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
      length += bytes.remaining();
      notifyAll();
    } catch (IOException e) {
      end(diskFailure(e));
    }
  }

  /** Says that nothing more will come. Only the first call counts. */
  synchronized void end(@Nullable RuntimeException cause) {
    if (!ended) {
      ended = true;
      failure = cause;
      notifyAll();
    }
  }

  /** Reads from a place in the file, waiting for the writer if need be. 0 only at the end. */
  int read(long from, byte[] into, int offset, Progress progress) {
    int count = (int) Math.min(into.length - offset, awaitMore(from, progress) - from);
    try {
      reader.seek(from);
      reader.readFully(into, offset, count);
      return count;
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }

  private synchronized long awaitMore(long from, Progress progress) {
    progress.stopIfCancelled();
    try {
      while (length == from && !ended) {
        wait(CANCEL_CHECK_MILLIS);
        progress.stopIfCancelled();
      }
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
    if (failure != null) {
      throw failure;
    }
    return length;
  }

  @Override
  public synchronized void close() {
    end(new CancelledException());
    try (writer) {
      reader.close();
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }
}
