package io.keyjournal.index.reconcile;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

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
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts crawls of any size in a fixed amount of memory: sorted runs in a temporary file, merged as
 * they are read. Any thread adds; one then reads.
 */
final class SortedSightings implements AutoCloseable {
  private static final int BUFFER_BYTES = 32 << 10;

  private final Path directory;
  private final int runLength;
  private final FileChannel file;
  private final List<Sighting> unsorted = new ArrayList<>();
  private final PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparing(r -> r.head));

  SortedSightings(Path directory, int runLength) {
    this.directory = directory;
    this.runLength = runLength;
    try {
      Path path = Files.createTempFile(directory, "crawl", ".sorted", PrivateFiles.FILE);
      file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  synchronized void add(Sighting sighting) {
    unsorted.add(sighting);
    if (unsorted.size() == runLength) {
      endRun();
    }
  }

  /** Call it after the last {@link #add}. */
  synchronized void endRun() {
    if (unsorted.isEmpty()) {
      return;
    }
    unsorted.sort(null);
    try {
      long start = file.position();
      ByteBuffer out = ByteBuffer.allocate(BUFFER_BYTES);
      for (Sighting sighting : unsorted) {
        if (out.remaining() < Sighting.MAX_BYTES) {
          writeOut(out);
        }
        sighting.write(out);
      }
      writeOut(out);
      runs.add(new Run(start, file.position()));
    } catch (IOException e) {
      throw failure(e);
    }
    unsorted.clear();
  }

  private void writeOut(ByteBuffer out) throws IOException {
    out.flip();
    while (out.hasRemaining()) {
      file.write(out);
    }
    out.clear();
  }

  /** The first sighting that has not been skipped; null after the last. */
  @Nullable Sighting peek() {
    Run first = runs.peek();
    return first == null ? null : first.head;
  }

  void skip() {
    Run first = runs.remove();
    if (first.hasMore()) {
      first.head = first.read();
      runs.add(first);
    }
  }

  private KeyJournalException failure(IOException e) {
    return new KeyJournalException(
        "cannot sort a crawl in " + directory + ": " + Causes.describe(e), e);
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private final class Run {
    private final ByteBuffer in = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private final long end;
    private long position;
    private Sighting head;

    Run(long start, long end) {
      position = start;
      this.end = end;
      head = read();
    }

    boolean hasMore() {
      return in.hasRemaining() || position < end;
    }

    Sighting read() {
      try {
        while (in.remaining() < Sighting.MAX_BYTES && position < end) {
          in.compact().limit((int) Math.min(in.capacity(), in.position() + end - position));
          position += file.read(in, position);
          in.flip();
        }
      } catch (IOException e) {
        throw failure(e);
      }
      return Sighting.read(in);
    }
  }
}
