package io.keyjournal.sink.store.file;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;

/**
 * The few things that {@link FileSnapshotStore} needs of a directory or a bucket. Thread-safe. A
 * name has the form {@code folder/file}.
 */
public interface Blobs extends AutoCloseable {
  /** A blob being written. Closing it unfinished gives it up. */
  interface Upload extends Closeable {
    void write(byte[] buffer, int offset, int length) throws IOException;

    /** Returns once the blob is whole and durable. */
    void finish() throws IOException;
  }

  /** Where the blobs are, for messages. */
  String location();

  /**
   * Every name that starts with the prefix, which is empty or holds a whole folder and its slash.
   */
  List<String> list(String prefix) throws IOException;

  /** Throws {@link NoSuchFileException} if there is no such blob. */
  InputStream open(String name) throws IOException;

  /** The first bytes of a blob, if it exists. */
  default Optional<byte[]> read(String name, int limit) throws IOException {
    try (InputStream in = open(name)) {
      return Optional.of(in.readNBytes(limit));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  Upload create(String name) throws IOException;

  /**
   * Gives a small blob its name, whole and durable, in one step.
   *
   * @param scratch a name of the caller's in the same folder, for a temporary blob if one is needed
   * @return false if the name is taken
   */
  boolean putIfAbsent(String name, byte[] content, String scratch) throws IOException;

  /** Removes a blob, if it exists. */
  void delete(String name) throws IOException;

  /** Gives up the unfinished uploads under a prefix, where {@link #list} does not show them. */
  default void abortUploads(String prefix) throws IOException {}

  /**
   * Creates a blob that shows other processes that this one is at work, until the result is closed
   * or the process dies. Closing does not remove the blob.
   */
  Closeable claim(String name) throws IOException;

  /** Whether a claim's blob exists and nobody holds it any more. In doubt, it is still held. */
  boolean isAbandoned(String name) throws IOException;

  @Override
  void close();
}
