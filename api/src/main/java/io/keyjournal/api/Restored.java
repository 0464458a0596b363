package io.keyjournal.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of a restore; for a dry run, what it would be.
 *
 * @param present left alone, since the server holds the key
 * @param superseded left out, since they were deleted, purged, flushed or overwritten
 * @param unexplained left out, since a client without the library may have deleted them
 * @param takenBack superseded items that an earlier or racing restore had put on a server
 * @param evicted restored, and then pushed out again because the server is too small
 * @param rejections the first of the rejected items
 * @param notes what the operator should know, a sentence each
 */
public record Restored(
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
    List<UnreachableServer> unreachable,
    List<String> notes,
    boolean partial)
    implements JobResult {

  /** The snapshot that a server's items came from. */
  public record Source(
      String server, String snapshot, Instant takenAt, long ageSeconds, boolean partial) {}

  /** An item that a server would not take. */
  public record Rejection(
      @Nullable String key, @Nullable String keyBase64, String server, String reason)
      implements Keyed {}
}
