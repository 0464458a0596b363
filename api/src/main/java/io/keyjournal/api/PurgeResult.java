package io.keyjournal.api;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The result of a purge.
 *
 * @param rejected matches whose keys no protocol of their server can name
 * @param unreachable servers that may still hold matches; the job goes on when they answer
 * @param uncrawlable servers that forbid crawls: only their indexed keys were deleted
 */
public record PurgeResult(
    long deleted,
    long rejected,
    List<Unreachable> unreachable,
    List<Server> uncrawlable,
    boolean partial)
    implements JobResult {
  public static final PurgeResult NONE = new PurgeResult(0, 0, List.of(), List.of());

  public PurgeResult(
      long deleted, long rejected, List<Unreachable> unreachable, List<Server> uncrawlable) {
    this(
        deleted,
        rejected,
        unreachable,
        uncrawlable,
        rejected > 0 || !unreachable.isEmpty() || !uncrawlable.isEmpty());
  }

  /** The sum of two parts of one purge. */
  public PurgeResult plus(PurgeResult more) {
    return new PurgeResult(
        deleted + more.deleted,
        rejected + more.rejected,
        Stream.concat(unreachable.stream(), more.unreachable.stream()).toList(),
        Stream.concat(uncrawlable.stream(), more.uncrawlable.stream()).distinct().toList());
  }
}
