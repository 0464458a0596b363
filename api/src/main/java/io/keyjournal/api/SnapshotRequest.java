package io.keyjournal.api;

import io.keyjournal.core.Glob;
import java.util.List;

/**
 * Takes a snapshot of every server.
 *
 * @param incremental store only the changes since the last such snapshot, if that is possible
 * @param rate the most items to read in a second, over all servers; 0 for no limit
 */
public record SnapshotRequest(List<Glob> match, List<Glob> exclude, boolean incremental, int rate)
    implements JobRequest, Filtered {
  public static final SnapshotRequest FULL = new SnapshotRequest(List.of(), List.of(), false, 0);

  public SnapshotRequest {
    match = Fields.list("match", match);
    exclude = Fields.list("exclude", exclude);
    Fields.notNegative("rate", rate);
  }

  public SnapshotRequest asFull() {
    return new SnapshotRequest(match, exclude, false, rate);
  }

  @Override
  public JobType type() {
    return JobType.SNAPSHOT;
  }
}
