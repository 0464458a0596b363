package io.keyjournal.replication.mirror;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;

/** Going on could destroy the better copy of the data, so a person must decide. */
public final class MirrorStoppedException extends KeyJournalException {
  private static final long serialVersionUID = 1;

  MirrorStoppedException(String reason) {
    super("the mirror has stopped: " + reason);
  }

  static MirrorStoppedException writtenTo(Server standby) {
    return new MirrorStoppedException(
        "something else writes to "
            + standby
            + ", and would be overwritten; --once --keep-existing fills a server that is in use");
  }
}
