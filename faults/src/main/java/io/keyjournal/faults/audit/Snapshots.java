package io.keyjournal.faults.audit;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.Note.Read;
import io.keyjournal.faults.model.Note.Source;
import io.keyjournal.faults.model.Notebook;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Span;
import io.keyjournal.faults.model.Version;
import io.keyjournal.faults.model.Violation;
import io.keyjournal.faults.site.Site;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.DamagedSnapshotException;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.Stores;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Opens every listed snapshot, and notes what it holds and lacks as reads for the model. */
public final class Snapshots {
  private final Site site;
  private final SnapshotStore store;
  private final Listing listing;
  private final Notebook notes;
  private final List<Violation> violations = new ArrayList<>();

  private Snapshots(Site site, SnapshotStore store, Notebook notes) {
    this.site = site;
    this.store = store;
    this.notes = notes;
    listing = store.list();
  }

  public static List<Violation> check(Site site, Notebook notes) {
    try (SnapshotStore store = Stores.open(site.store().toString())) {
      Snapshots all = new Snapshots(site, store, notes);
      all.listing.damaged().forEach(damaged -> all.report(damaged.toString()));
      all.listing.snapshots().forEach(all::open);
      return all.violations;
    }
  }

  private void open(Manifest snapshot) {
    for (String server : Family.SERVERS) {
      Server name = Server.parse(site.cache(server).name());
      try {
        if (snapshot.part(name).isPresent()) {
          read(Chain.of(listing, snapshot, name), server);
        } else if (!snapshot.partial()) {
          report(snapshot.id() + " lacks a server, and does not say so");
        }
      } catch (DamagedSnapshotException e) {
        report(Causes.describe(e));
      }
    }
  }

  private void read(Chain chain, String server) {
    long start = chain.snapshot().startedAt().toEpochMilli();
    long end = chain.snapshot().finishedAt().toEpochMilli();
    Set<String> absent = new HashSet<>(Family.keysOn(server));
    chain.verify(store, Progress.NONE);
    chain.read(
        store,
        item -> {
          String key = item.copyKey().toString();
          if (key.startsWith(Family.FILLER)) {
            return;
          }
          absent.remove(key);
          Version version = Version.of(key, item.copyValue(), item.flags());
          Span expiry = Span.of(item.deadline().instant().orElse(null));
          notes.add(new Read(Source.SNAPSHOT, key, start, end, version, expiry));
        });
    if (!chain.part().partial()) {
      absent.forEach(key -> notes.add(new Read(Source.SNAPSHOT, key, start, end, null, null)));
    }
  }

  private void report(String evidence) {
    violations.add(Promise.WHOLE_OR_ABSENT.brokenBy(evidence));
  }
}
