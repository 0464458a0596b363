package io.keyjournal.sink.snapshot;

import io.keyjournal.schemas.Deadline;
import io.keyjournal.schemas.Server;
import io.keyjournal.schemas.operation.Progress;
import io.keyjournal.schemas.operation.UnavailableException;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.site.Steps;
import io.keyjournal.sink.site.Survey;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.table.KeyTable;
import io.keyjournal.wire.Crawl;

/** Selects what differs between a crawl and the parent snapshot, whoever changed it. */
record Differences(Site site, Survey survey, SnapshotStore store, Listing listing, Manifest parent)
    implements Selector {
  private static final int CAS = 0;
  private static final int DEADLINE = 1;

  /** In place of a CAS, which no server counts up to. */
  private static final long LISTED = -1;

  @Override
  public Census select(Server server, Copier copier, Steps steps, Progress progress) {
    Chain chain = Chain.of(listing, parent, server);
    try (Crawl crawl = Crawl.start(server, site.connections(), progress);
        KeyTable before = new KeyTable(2, chain.part().held())) {
      survey.requireSameRun(server, crawl.stats());
      load(chain, before, progress);
      long held = 0;
      for (Crawl.Entry listed; (listed = crawl.next()) != null; steps.step()) {
        if (parent.filter().matches(listed.key())) {
          compare(listed, before, copier);
          held++;
        }
      }
      long now = site.clock().millis();
      before.forEach(
          row -> {
            if (before.get(row, CAS) != LISTED && before.get(row, DEADLINE) > now) {
              copier.tombstone(before.key(row));
            }
          });
      return new Census(held, true);
    }
  }

  private void load(Chain chain, KeyTable before, Progress progress) {
    try {
      chain.readKeys(
          store,
          entry -> {
            long row = before.findOrAdd(entry.keyBuffer(), entry.keyOffset(), entry.keyLength());
            before.set(row, CAS, entry.cas());
            before.set(row, DEADLINE, entry.expiresAt());
          });
    } catch (UnavailableException e) {
      throw new Copier.StoreFailure(e);
    }
    progress.stopIfCancelled();
  }

  private static void compare(Crawl.Entry listed, KeyTable before, Copier copier) {
    long row = before.find(listed.key());
    if (row == KeyTable.NONE) {
      copier.copy(listed);
      return;
    }
    if (before.get(row, CAS) != listed.cas()) {
      copier.replace(listed);
    } else if (!listed.deadline().isCloseTo(new Deadline(before.get(row, DEADLINE)))) {
      // A touch leaves the CAS as it was.
      copier.retime(listed.key(), listed.deadline());
    }
    before.set(row, CAS, LISTED);
  }
}
