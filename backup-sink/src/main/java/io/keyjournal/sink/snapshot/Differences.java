package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.Listing;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.ServerPool;

/** Selects what differs between a crawl and the parent snapshot, whoever changed it. */
record Differences(
    Site site, ServerPool survey, SnapshotStore store, Listing listing, Manifest parent)
    implements Selector {

  @Override
  public Census select(Server server, PartCopier copier, ProgressCounter steps, Progress progress) {
    try (Crawl crawl = Crawl.start(server, site.connections(), progress);
        CrawlComparison comparison = new CrawlComparison(crawl, parent.filter(), steps)) {
      survey.requireSameRun(server, crawl.stats());
      comparison.run(handler -> Chain.of(listing, parent, server).readKeys(store, handler));
      comparison.copyChanges(copier, progress);
      return new Census(comparison.held(), true);
    }
  }
}
