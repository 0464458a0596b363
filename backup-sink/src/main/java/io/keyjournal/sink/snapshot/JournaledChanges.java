package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.journal.Changes;
import io.keyjournal.replication.copy.Replicator;
import io.keyjournal.schemas.Command;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;

/** Selects the keys that the journal has named since the parent snapshot, and no others. */
record JournaledChanges(Changes changes, Manifest parent) implements Selector {
  /**
   * Spells out what only the parent's keys can tell. A purge also outdates items that were evicted
   * before it, which have no event of their own; and a doubtful touch can only shorten a deadline.
   */
  static void resolve(Changes changes, SnapshotStore store, Listing listing, Manifest parent) {
    if (changes.purges().isEmpty() && !changes.hasDoubtfulTouches()) {
      return;
    }
    for (Part part : parent.parts()) {
      Chain.of(listing, parent, part.server())
          .readKeys(store, entry -> resolve(changes, part.server().name(), entry));
    }
  }

  private static void resolve(Changes changes, String server, SnapshotEntry stored) {
    Key key = stored.copyKey();
    if (changes.wasPurged(key)) {
      changes.accept(0, Command.delete(key, server, 0, ""));
    } else if (changes.of(key).wasTouched()) {
      Deadline deadline = changes.of(key).deadline(stored.deadline(), Long.MIN_VALUE);
      changes.accept(0, Command.touch(key, server, deadline, 0, ""));
    }
  }

  @Override
  public Census select(Server server, PartCopier copier, ProgressCounter steps, Progress progress) {
    new Replicator(changes, copier).reread(copier.connection(), progress);
    progress.advance(changes.size());
    // Counting the matching items would cost what this way of working saves.
    long held =
        parent.filter().equals(KeyFilter.ALL)
            ? copier.connection().opened().items()
            : Math.max(copier.copied(), parent.part(server).orElseThrow().held());
    return new Census(held, true);
  }
}
