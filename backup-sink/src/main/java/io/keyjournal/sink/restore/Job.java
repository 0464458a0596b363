package io.keyjournal.sink.restore;

import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.ServerPool;

/** What all the parts of one restore share. */
record Job(
    Site site,
    SnapshotStore store,
    RestoreRequest request,
    ServerPool targets,
    Conflicts conflicts,
    Tally tally) {

  /** Whether what is added gets journaled, and taken back if the journal then supersedes it. */
  boolean keepsLedger() {
    return site.journal().isPresent() && !request.dryRun();
  }
}
