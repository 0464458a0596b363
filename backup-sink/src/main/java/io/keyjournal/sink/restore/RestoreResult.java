package io.keyjournal.sink.restore;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.sink.store.SnapshotId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What became of the matching items; for a dry run, what would.
 *
 * @param restored put back
 * @param present left alone, since the server holds the key
 * @param superseded left out, since they were deleted, purged, flushed or overwritten
 * @param unexplained left out, since they may have been deleted by a client without the library
 * @param rejected refused by the server
 * @param takenBack superseded items that were on a server by an earlier or racing restore
 * @param evicted restored, and then pushed out again because the server is too small
 * @param rejections the first {@link #NAMED_REJECTIONS} rejected items
 * @param notes what the operator should know, a sentence each, with no key in it
 */
public record RestoreResult(
    long restored,
    long present,
    long expired,
    long superseded,
    long unexplained,
    long rejected,
    long takenBack,
    long evicted,
    boolean dryRun,
    List<Source> sources,
    List<Rejection> rejections,
    List<Unreachable> unreachable,
    List<String> notes) {
  public static final int NAMED_REJECTIONS = 100;

  /**
   * The snapshot that a server's items came from.
   *
   * @param age how old it was when the restore began
   * @param partial it may not have held all of the server's items
   */
  public record Source(
      Server server, SnapshotId snapshot, Instant takenAt, Duration age, boolean partial) {}

  /** An item that a server would not take. */
  public record Rejection(Key key, Server server, String reason) {}

  public boolean partial() {
    return rejected > 0
        || evicted > 0
        || !unreachable.isEmpty()
        || sources.stream().anyMatch(Source::partial);
  }
}
