package io.keyjournal.faults.audit;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.Span;
import io.keyjournal.faults.model.Version;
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
public final class SnapshotCheck {
  private final Deployment deployment;
  private final SnapshotStore store;
  private final Listing listing;
  private final HistoryLog notes;
  private final List<Violation> violations = new ArrayList<>();

  private SnapshotCheck(Deployment deployment, SnapshotStore store, HistoryLog notes) {
    this.deployment = deployment;
    this.store = store;
    this.notes = notes;
    listing = store.list();
  }

  public static List<Violation> check(Deployment deployment, HistoryLog notes) {
    try (SnapshotStore store = Stores.open(deployment.store().toString())) {
      SnapshotCheck all = new SnapshotCheck(deployment, store, notes);
      all.listing.damaged().forEach(damaged -> all.report(damaged.toString()));
      all.listing.snapshots().forEach(all::open);
      return all.violations;
    }
  }

  private void open(Manifest snapshot) {
    for (String server : KeyFamily.SERVERS) {
      Server name = Server.parse(deployment.cache(server).name());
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
    Set<String> absent = new HashSet<>(KeyFamily.keysOn(server));
    chain.verify(store, Progress.NONE);
    chain.read(
        store,
        item -> {
          String key = item.copyKey().toString();
          if (key.startsWith(KeyFamily.FILLER) || !KeyFamily.serverOf(key).equals(server)) {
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
