package io.keyjournal.sink.store.s3;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Holds the next part of an upload in a file without a name, since a part for each server of a
 * large pool would not fit in the heap.
 */
final class UploadBuffer implements Closeable {
  private final RandomAccessFile file;
  private long size;

  UploadBuffer() throws IOException {
    Path path = Files.createTempFile("keyjournal-upload", null);
    try {
      file = new RandomAccessFile(path.toFile(), "rw");
    } finally {
      Files.delete(path);
    }
  }

  long size() {
    return size;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      file.write(bytes, offset, length);
    } catch (IOException e) {
      String directory = System.getProperty("java.io.tmpdir");
      throw new IOException("cannot hold a part in " + directory + ": " + e.getMessage());
    }
    size += length;
  }

  Bucket.Payload payload() throws IOException {
    return Bucket.Payload.of(this::fromStart, size);
  }

  private InputStream fromStart() {
    try {
      file.seek(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return file.read();
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        return file.read(buffer, offset, length);
      }
    };
  }

  void clear() throws IOException {
    file.setLength(0);
    size = 0;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
