package io.keyjournal.api;

import io.keyjournal.core.SnapshotId;
import java.util.List;
import java.util.Optional;

/**
 * The result of a check.
 *
 * @param whole the snapshots that can be restored, oldest first
 * @param bytes how many were checked
 */
public record VerifyResult(List<SnapshotId> whole, List<SnapshotList.Damaged> damaged, long bytes)
    implements JobResult {
  @Override
  public boolean partial() {
    return false;
  }

  @Override
  public Optional<String> failure() {
    String more = damaged.size() > 1 ? " (and " + (damaged.size() - 1) + " more)" : "";
    return damaged.stream()
        .findFirst()
        .map(first -> "snapshot " + first.id() + " is damaged: " + first.reason() + more);
  }
}
