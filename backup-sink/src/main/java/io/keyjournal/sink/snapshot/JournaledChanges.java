package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.replication.follow.Changes;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Marker;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotStore;
import java.util.List;

/** Selects the keys that the journal has named since the parent snapshot, and no others. */
record JournaledChanges(Changes changes, Manifest parent) implements Selector {
  /** A purge also outdates items that were evicted before it, which have no event of their own. */
  static void expandPurges(Changes changes, SnapshotStore store, Listing listing, Manifest parent) {
    List<Marker.Purge> purges = changes.purges();
    if (purges.isEmpty()) {
      return;
    }
    for (Part part : parent.parts()) {
      Chain.of(listing, parent, part.server())
          .readKeys(
              store,
              entry -> {
                Key key = entry.copyKey();
                if (purges.stream().anyMatch(purge -> purge.filter().matches(key))) {
                  changes.accept(0, Command.delete(key, part.server().name(), 0, ""));
                }
              });
    }
  }

  @Override
  public Census select(Server server, Copier copier, ProgressCounter steps, Progress progress) {
    changes.reread(copier.connection(), Changes.Scope.EVERY_SERVER, copier, progress);
    progress.advance(changes.size());
    // Counting the matching items would cost what this way of working saves.
    long held =
        parent.filter().equals(KeyFilter.ALL)
            ? copier.connection().opened().items()
            : Math.max(copier.copied(), parent.part(server).orElseThrow().held());
    return new Census(held, true);
  }
}
