package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.journal.Changes;
import io.keyjournal.replication.copy.Replicator;
import io.keyjournal.schemas.Command;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.site.Site.Writers;
import io.keyjournal.sink.snapshot.Snapshotter.KeyLister;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.CrawlForbiddenException;
import io.keyjournal.wire.ServerPool;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** One way to find the items that a server's part must hold. */
interface Selector {
  /**
   * What was learnt of the server.
   *
   * @param held how many matching items it holds
   * @param complete false if there may be matching keys that could not be found
   */
  record Census(long held, boolean complete) {}

  Census select(Server server, PartCopier copier, ProgressCounter steps, Progress progress);

  /** Selects every matching key, by a crawl or, where the server forbids that, from the index. */
  record Everything(Site site, ServerPool survey, KeyFilter filter, Optional<KeyLister> index)
      implements Selector {

    @Override
    public Census select(
        Server server, PartCopier copier, ProgressCounter steps, Progress progress) {
      long held = 0;
      try (Crawl crawl = Crawl.start(server, site.connections(), progress)) {
        survey.requireSameRun(server, crawl.stats());
        for (Crawl.Entry listed; (listed = crawl.next()) != null; steps.step()) {
          if (filter.matches(listed.key())) {
            copier.copy(listed);
            held++;
          }
        }
        return new Census(held, true);
      } catch (CrawlForbiddenException e) {
        return fromIndex(index.orElseThrow(() -> withoutIndex(e)), server, copier, steps);
      }
    }

    private Census fromIndex(
        KeyLister lister, Server server, PartCopier copier, ProgressCounter steps) {
      AtomicLong held = new AtomicLong();
      lister.forEach(
          server,
          filter,
          key -> {
            copier.copy(key);
            held.incrementAndGet();
            steps.step();
          });
      return new Census(held.get(), site.writers() == Writers.JOURNALED);
    }

    private static UnavailableException withoutIndex(CrawlForbiddenException e) {
      return new UnavailableException(
          e.getMessage() + "; take the snapshot through a service (--url), whose index lists them",
          e);
    }
  }

  /** Selects what differs between a crawl and the parent snapshot, whoever changed it. */
  record Differences(
      Site site, ServerPool survey, SnapshotStore store, Listing listing, Manifest parent)
      implements Selector {

    @Override
    public Census select(
        Server server, PartCopier copier, ProgressCounter steps, Progress progress) {
      try (Crawl crawl = Crawl.start(server, site.connections(), progress);
          CrawlComparison comparison = new CrawlComparison(crawl, parent.filter(), steps)) {
        survey.requireSameRun(server, crawl.stats());
        comparison.run(handler -> Chain.of(listing, parent, server).readKeys(store, handler));
        comparison.copyChanges(copier, progress);
        return new Census(comparison.held(), true);
      }
    }
  }

  /** Selects the keys that the journal has named since the parent snapshot, and no others. */
  record JournaledChanges(Changes changes, Manifest parent) implements Selector {
    /**
     * Spells out what only the parent's keys can tell. A purge also outdates items that were
     * evicted before it, which have no event of their own; and a doubtful touch can only shorten a
     * deadline.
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
    public Census select(
        Server server, PartCopier copier, ProgressCounter steps, Progress progress) {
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
}
