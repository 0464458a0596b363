package io.keyjournal.sink.store;

import java.util.List;

/** What a store holds of one part: how many entries of each kind, and where. */
public record Contents(long items, long tombstones, long deadlines, List<Piece> pieces) {
  /**
   * A file, or a set of rows. Only the store that made it gives its fields a meaning.
   *
   * @param checksum with its algorithm, as in {@code crc32:1a2b3c4d}
   */
  public record Piece(String name, long bytes, String checksum) {}

  /** Counts entries on their way into a store. */
  public static final class Counter {
    private final long[] counts = new long[SnapshotEntry.Kind.values().length];

    public void count(SnapshotEntry entry) {
      counts[entry.kind().code()]++;
    }

    public Contents in(List<Piece> pieces) {
      return new Contents(counts[0], counts[1], counts[2], pieces);
    }
  }

  public Contents {
    pieces = List.copyOf(pieces);
  }

  public long entries() {
    return items + tombstones + deadlines;
  }
}
