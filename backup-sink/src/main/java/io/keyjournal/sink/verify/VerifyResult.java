package io.keyjournal.sink.verify;

import io.keyjournal.schemas.operation.KeyJournalException;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.SnapshotId;
import java.util.List;

/**
 * What a check found.
 *
 * @param whole the snapshots that can be restored, oldest first
 * @param bytes how many were checked
 */
public record VerifyResult(List<SnapshotId> whole, List<Listing.Damaged> damaged, long bytes) {
  /** Throws a one-line failure that names the first damage, if there is any. */
  public VerifyResult orThrow() {
    if (damaged.isEmpty()) {
      return this;
    }
    String more = damaged.size() > 1 ? " (and " + (damaged.size() - 1) + " more are damaged)" : "";
    throw new KeyJournalException(damaged.get(0).asFailure().getMessage() + more);
  }
}
