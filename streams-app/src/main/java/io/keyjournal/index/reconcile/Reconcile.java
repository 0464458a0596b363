package io.keyjournal.index.reconcile;

import io.keyjournal.api.ReconcileResult;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.table.ExternalSort;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.reconcile.ServerComparison.CrawlSummary;
import io.keyjournal.index.stats.ServerActivity;
import io.keyjournal.index.store.GapTable.OpenGap;
import io.keyjournal.index.store.IndexSources;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Notice;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.CrawlForbiddenException;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.ServerStats;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Makes the index agree with the servers, by journaling the differences, and so closes the gaps
 * that came before. Keep one on each node: it remembers each server's counters from one run to the
 * next, which tell why items went. Runs take turns.
 */
public final class Reconcile {
  private final KeyIndex index;
  private final Journal journal;
  private final ConnectionSettings settings;
  private final Lock turn = new ReentrantLock();
  private final Map<Server, Reading> readings = new ConcurrentHashMap<>();
  private final Map<Server, CasHistory> casHistories = new HashMap<>();
  private final Map<Server, Long> closedAt = new HashMap<>();

  public Reconcile(KeyIndex index, Journal journal, ConnectionSettings settings) {
    this.index = index;
    this.journal = journal;
    this.settings = settings;
  }

  /** Returns once the index shows what was found. */
  public ReconcileResult run(List<Server> servers, Progress progress) {
    List<Server> listed = servers.stream().map(server -> index.server(server.name())).toList();
    while (!turn.tryLock()) {
      progress.stopIfCancelled();
      Threads.sleep(50);
    }
    try (Pass pass = new Pass(listed, progress)) {
      return pass.run();
    } finally {
      turn.unlock();
    }
  }

  /** A server's counters as this node's last whole reconcile of it began. */
  Optional<Reading> lastReading(Server server) {
    return Optional.ofNullable(readings.get(server));
  }

  /** One reconcile: crawls the servers, sorts what they list, and walks it beside the index. */
  private final class Pass implements AutoCloseable {
    private static final int PROGRESS_STEP = 10_000;

    private final Progress progress;
    private final int partitions;
    private final List<Server> servers;
    private final ServerPool pool;
    private final Map<String, Integer> places = new HashMap<>();

    private final Map<Integer, ServerComparison> comparisons = new HashMap<>();
    private final ExternalSort<CrawledItem> sorted;
    private long compared;

    Pass(List<Server> servers, Progress progress) {
      this.progress = progress;
      partitions = journal.end().partitions();
      this.servers = servers.stream().distinct().sorted().toList();
      pool = new ServerPool(this.servers, settings);
      this.servers.forEach(server -> places.put(server.name(), places.size()));
      sorted = new ExternalSort<>(index.config().directory(), CrawledItem.FORMAT);
    }

    ReconcileResult run() {
      progress.phase("crawling", Progress.UNKNOWN_TOTAL);
      index.catchUp(progress);
      List<OpenGap> gaps = index.openGaps();
      ServerActivity.ByServer before = index.activity();
      Collection<CrawlSummary> crawls = pool.onEach(this::crawl).values();
      sorted.finish();
      index.catchUp(progress);
      Publisher.Batch findings = journal.publisher().batch();
      for (CrawlSummary crawl : crawls) {
        comparisons.put(
            servers.indexOf(crawl.server()),
            new ServerComparison(
                pool,
                crawl,
                pastOf(crawl, openOn(crawl.server(), gaps)),
                () -> activityOf(crawl.server()),
                keys -> index.listedOn(crawl.server(), keys),
                findings::addAll));
      }
      long items = crawls.stream().mapToLong(CrawlSummary::items).sum();
      progress.phase("comparing", items);
      compareWithIndex();
      findings.await();
      for (CrawlSummary crawl : crawls) {
        closeGaps(crawl, openOn(crawl.server(), gaps), findings);
      }
      findings.await();
      index.catchUp(progress);
      ServerActivity.ByServer after = index.activity();
      crawls.stream()
          .filter(crawl -> pool.isReachable(crawl.server()))
          .forEach(crawl -> remember(crawl, before.of(crawl.server()), after.of(crawl.server())));
      return new ReconcileResult(
          items,
          total(ServerComparison::added),
          total(ServerComparison::changed),
          total(ServerComparison::lost),
          pool.unreachable(),
          crawls.stream().filter(crawl -> !crawl.allowed()).map(CrawlSummary::server).toList());
    }

    private static List<OpenGap> openOn(Server server, List<OpenGap> gaps) {
      return gaps.stream().filter(gap -> !gap.closedOn().contains(server.name())).toList();
    }

    private ServerComparison.Past pastOf(CrawlSummary crawl, List<OpenGap> gaps) {
      long since = gaps.stream().mapToLong(OpenGap::since).min().orElse(0);
      return new ServerComparison.Past(
          readings.get(crawl.server()),
          index.history().wipes().getOrDefault(crawl.server().name(), 0L),
          closedAt.getOrDefault(crawl.server(), 0L),
          gaps.stream().map(OpenGap::keys).collect(Collectors.toSet()),
          gaps.stream()
              .filter(gap -> LossClassifier.mayHideDeletesSince(readings.get(crawl.server()), gap))
              .map(OpenGap::keys)
              .collect(Collectors.toSet()),
          gaps.stream()
              .filter(gap -> gap.since() <= 0)
              .map(OpenGap::keys)
              .collect(Collectors.toSet()),
          casHistory(crawl).reachedBy(crawl.stats().run(), since));
    }

    private CasHistory casHistory(CrawlSummary crawl) {
      return casHistories.computeIfAbsent(crawl.server(), server -> new CasHistory());
    }

    private ServerActivity activityOf(Server server) {
      index.catchUp(progress);
      return index.activity().of(server);
    }

    /** The evictions that the server had counted as the crawl began were listed only by its end. */
    private void remember(CrawlSummary crawl, ServerActivity before, ServerActivity after) {
      readings.put(
          crawl.server(),
          new Reading(
              crawl.stats(),
              new ServerActivity(
                  before.stores(),
                  before.deletes(),
                  after.evictions(),
                  after.evictionsInRun(),
                  after.emptied(),
                  after.restoredAt())));
      casHistory(crawl).add(crawl.stats().run(), crawl.endedAt(), crawl.highestCas());
    }

    /**
     * Without CAS an overwrite need not show, and a restart or a flush may have hidden anything.
     */
    private void closeGaps(CrawlSummary crawl, List<OpenGap> gaps, Publisher.Batch notices) {
      ServerStats began = crawl.stats();
      if (gaps.isEmpty() || !began.options().cas()) {
        return;
      }
      if (pool.stats(crawl.server())
          .filter(now -> now.run().equals(began.run()) && !WipeTimes.wasFlushedSince(began, now))
          .isPresent()) {
        String server = crawl.server().name();
        long time = System.currentTimeMillis();
        closedAt.put(crawl.server(), time);
        gaps.forEach(
            gap ->
                notices.add(
                    new Notice.GapClosed(
                        gap.id(), server, began.run(), time, IndexSources.RECONCILE)));
      }
    }

    private CrawlSummary crawl(Server server) {
      int place = servers.indexOf(server);
      try (Crawl crawl = pool.crawl(server, progress)) {
        long items = 0;
        long highestCas = 0;
        for (Crawl.Entry item = crawl.next(); item != null; item = crawl.next()) {
          sorted.add(new CrawledItem(Journal.partitionOf(item.key(), partitions), place, item));
          highestCas = Math.max(highestCas, item.cas());
          step(++items);
        }
        return new CrawlSummary(
            server, crawl.stats(), true, items, highestCas, System.currentTimeMillis());
      } catch (CrawlForbiddenException forbidden) {
        return new CrawlSummary(server, pool.connection(server).opened(), false, 0, 0, 0);
      }
    }

    private void step(long count) {
      if (count % PROGRESS_STEP == 0) {
        progress.stopIfCancelled();
        progress.advance(PROGRESS_STEP);
      }
    }

    private void compareWithIndex() {

      if (comparisons.isEmpty()) {
        return;
      }
      EntrySelection live = EntrySelection.of(KeyFilter.ALL);
      index.forEach(
          servers.size() == 1 ? live.withServer(servers.get(0).name()) : live,
          entries -> {
            progress.stopIfCancelled();
            entries.forEach(this::compare);
          });
      for (CrawledItem rest = sorted.peek(); rest != null; rest = sorted.peek()) {
        takeUnindexed(rest);
      }
      comparisons.values().forEach(ServerComparison::finish);
      progress.advance(compared % PROGRESS_STEP);
    }

    private void compare(IndexEntry entry) {
      Integer place = places.get(entry.server());
      ServerComparison comparison = comparisons.get(place);
      if (place == null || comparison == null) {
        return;
      }
      int partition = Journal.partitionOf(entry.key(), partitions);
      CrawledItem next = sorted.peek();
      while (next != null && next.compareTo(partition, entry.key(), place) < 0) {
        takeUnindexed(next);
        next = sorted.peek();
      }
      if (next != null && next.compareTo(partition, entry.key(), place) == 0) {
        comparison.both(entry, next.item());
        sorted.skip();
        step(++compared);
      } else {
        comparison.onlyIndexed(entry);
      }
    }

    /** A crawl that broke off has no comparison, and what it listed is passed over. */
    private void takeUnindexed(CrawledItem listed) {
      ServerComparison comparison = comparisons.get(listed.server());
      if (comparison != null) {
        comparison.onlyCrawled(listed.item());
      }
      sorted.skip();
      step(++compared);
    }

    private long total(ToLongFunction<ServerComparison> count) {
      return comparisons.values().stream().mapToLong(count).sum();
    }

    @Override
    public void close() {
      pool.close();
      sorted.close();
    }
  }
}
