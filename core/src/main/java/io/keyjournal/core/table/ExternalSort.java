package io.keyjournal.core.table;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.keyjournal.core.Key;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts any number of items in a fixed amount of memory: sorted runs in a temporary file, merged as
 * they are read. The last run needs no file. Any thread adds; one then reads.
 */
public final class ExternalSort<T extends Comparable<T>> implements AutoCloseable {
  /** How items are stored, and how a run of them is sorted. */
  public interface Format<T> {
    /** No item takes more. */
    int MAX_BYTES = 512;

    void write(T item, ByteBuffer out);

    T read(ByteBuffer in);

    /** The items in their natural order. It may change the list. */
    List<T> sorted(List<T> items);
  }

  /** Longer runs outlive the young generation, and cost the collector more than they save. */
  private static final int RUN_LENGTH = 40_000;

  private static final int BUFFER_BYTES = 16 << 10;

  private final Path directory;
  private final int runLength;
  private final Format<T> format;
  private final PriorityQueue<SortedRun> runs =
      new PriorityQueue<>(Comparator.comparing(run -> run.head));
  private List<T> unsorted = new ArrayList<>();
  private @Nullable FileChannel file;

  public ExternalSort(Path directory, Format<T> format) {
    this(directory, RUN_LENGTH, format);
  }

  public ExternalSort(Path directory, int runLength, Format<T> format) {
    this.directory = directory;
    this.runLength = runLength;
    this.format = format;
  }

  /** For a {@link Format}. */
  public static void writeKey(Key key, ByteBuffer out) {
    out.put((byte) key.length()).put(key.bytes());
  }

  public static Key readKey(ByteBuffer in) {
    byte[] key = new byte[Byte.toUnsignedInt(in.get())];
    in.get(key);
    return Key.wrap(key);
  }

  public synchronized void add(T item) {
    if (unsorted.size() == runLength) {
      try {
        runs.add(new SortedRun(store(takeSorted())));
      } catch (IOException e) {
        throw failure(e);
      }
    }
    unsorted.add(item);
  }

  /** Call it after the last {@link #add}. */
  public synchronized void finish() {
    if (!unsorted.isEmpty()) {
      runs.add(new SortedRun(takeSorted().iterator()));
    }
  }

  private List<T> takeSorted() {
    List<T> sorted = format.sorted(unsorted);
    unsorted = new ArrayList<>();
    return sorted;
  }

  private StoredItems store(List<T> items) throws IOException {
    if (file == null) {
      Path path = Files.createTempFile(directory, "keyjournal-", ".sorted", PrivateFiles.FILE);
      file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    }
    long start = file.position();
    ByteBuffer out = ByteBuffer.allocate(BUFFER_BYTES);
    for (T item : items) {
      if (out.remaining() < Format.MAX_BYTES) {
        writeOut(out, file);
      }
      format.write(item, out);
    }
    writeOut(out, file);
    return new StoredItems(file, start, file.position());
  }

  private static void writeOut(ByteBuffer out, FileChannel to) throws IOException {
    out.flip();
    while (out.hasRemaining()) {
      to.write(out);
    }
    out.clear();
  }

  /** The first item that has not been skipped; null after the last. */
  public @Nullable T peek() {
    SortedRun first = runs.peek();
    return first == null ? null : first.head;
  }

  public void skip() {
    SortedRun first = runs.remove();
    if (first.rest.hasNext()) {
      first.head = first.rest.next();
      runs.add(first);
    }
  }

  private KeyJournalException failure(IOException e) {
    return new KeyJournalException(
        "cannot sort keys in " + directory + ": " + Causes.describe(e), e);
  }

  @Override
  public synchronized void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private final class SortedRun {
    private final Iterator<T> rest;
    private T head;

    SortedRun(Iterator<T> items) {
      rest = items;
      head = items.next();
    }
  }

  private final class StoredItems implements Iterator<T> {
    private final ByteBuffer in = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private final FileChannel from;
    private final long end;
    private long position;

    StoredItems(FileChannel from, long start, long end) {
      this.from = from;
      position = start;
      this.end = end;
    }

    @Override
    public boolean hasNext() {
      return in.hasRemaining() || position < end;
    }

    @Override
    public T next() {
      try {
        while (in.remaining() < Format.MAX_BYTES && position < end) {
          in.compact().limit((int) Math.min(in.capacity(), in.position() + end - position));
          position += from.read(in, position);
          in.flip();
        }
      } catch (IOException e) {
        throw failure(e);
      }
      return format.read(in);
    }
  }
}
