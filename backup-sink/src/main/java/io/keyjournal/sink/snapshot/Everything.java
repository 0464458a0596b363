package io.keyjournal.sink.snapshot;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.sink.site.Site;
import io.keyjournal.sink.site.Writers;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.CrawlForbiddenException;
import io.keyjournal.wire.ServerPool;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Selects every matching key, by a crawl or, where the server forbids that, from the index. */
record Everything(Site site, ServerPool survey, KeyFilter filter, Optional<KeyLister> index)
    implements Selector {

  @Override
  public Census select(Server server, PartCopier copier, ProgressCounter steps, Progress progress) {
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
