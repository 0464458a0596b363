package io.keyjournal.index.reconcile;

import io.keyjournal.api.ReconcileResult;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.CrawlForbiddenException;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.ServerStats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** One reconcile: crawls the servers, sorts what they list, and walks it beside the index. */
final class Round implements AutoCloseable {
  private static final int SORT_RUN = 100_000;
  private static final int PROGRESS_STEP = 10_000;

  private final KeyIndex index;
  private final Journal journal;
  private final ConnectionSettings settings;
  private final Progress progress;
  private final int partitions;
  private final List<Server> servers;
  private final ServerPool pool;
  private final Map<String, Integer> places = new HashMap<>();
  private final Map<Integer, Survey> surveys = new HashMap<>();
  private final Map<Integer, Audit> audits = new HashMap<>();
  private final SortedSightings sightings;
  private long compared;

  Round(
      KeyIndex index,
      Journal journal,
      ConnectionSettings settings,
      List<Server> servers,
      Progress progress) {
    this.index = index;
    this.journal = journal;
    this.settings = settings;
    this.progress = progress;
    partitions = journal.end().partitions();
    this.servers = servers.stream().distinct().sorted().toList();
    pool = new ServerPool(this.servers, settings);
    this.servers.forEach(server -> places.put(server.name(), places.size()));
    sightings = new SortedSightings(index.config().directory(), SORT_RUN);
  }

  /** The readings are those of the last round, and are replaced by this one's. */
  ReconcileResult run(Map<String, ServerStats> readings) {
    progress.phase("crawling", Progress.UNKNOWN_TOTAL);
    catchUp();

    pool.onEach(this::survey)
        .forEach((server, survey) -> surveys.put(servers.indexOf(server), survey));
    sightings.endRun();
    catchUp();
    Publisher.Batch findings = journal.publisher().batch();
    surveys.forEach(
        (place, survey) ->
            audits.put(place, new Audit(pool, survey, readings.get(survey.name()), findings::add)));

    compareWithIndex();
    findings.await();
    catchUp();
    for (Survey survey : surveys.values()) {
      if (pool.isReachable(survey.server())) {

        readings.put(survey.name(), survey.stats());
      }
    }
    return result();
  }

  private void catchUp() {
    index.awaitCaughtUp(journal.end(), progress);
  }

  private Survey survey(Server server) {
    int place = servers.indexOf(server);
    try (Crawl crawl = Crawl.start(server, settings, progress)) {
      long items = 0;
      for (Crawl.Entry item = crawl.next(); item != null; item = crawl.next()) {
        sightings.add(new Sighting(Journal.partitionOf(item.key(), partitions), place, item));
        step(++items);
      }
      return new Survey(server, crawl.stats(), true, items, System.currentTimeMillis());
    } catch (CrawlForbiddenException forbidden) {
      return new Survey(server, pool.connection(server).opened(), false, 0, 0);
    }
  }

  private void step(long count) {
    if (count % PROGRESS_STEP == 0) {
      progress.stopIfCancelled();
      progress.advance(PROGRESS_STEP);
    }
  }

  private void compareWithIndex() {
    progress.phase("comparing", crawled());
    if (audits.isEmpty()) {
      return;
    }
    Selection live = Selection.of(KeyFilter.ALL);
    index.forEach(
        servers.size() == 1 ? live.withServer(servers.get(0).name()) : live,
        entries -> {
          progress.stopIfCancelled();
          entries.forEach(this::compare);
        });
    for (Sighting rest = sightings.peek(); rest != null; rest = sightings.peek()) {
      takeUnindexed(rest);
    }
    audits.values().forEach(Audit::finish);
    progress.advance(compared % PROGRESS_STEP);
  }

  private void compare(Entry entry) {
    Integer place = places.get(entry.server());
    Audit audit = audits.get(place);
    if (place == null || audit == null) {
      return;
    }
    int partition = Journal.partitionOf(entry.key(), partitions);
    Sighting next = sightings.peek();
    while (next != null && next.compareTo(partition, entry.key(), place) < 0) {
      takeUnindexed(next);
      next = sightings.peek();
    }
    if (next != null && next.compareTo(partition, entry.key(), place) == 0) {
      audit.both(entry, next.item());
      sightings.skip();
      step(++compared);
    } else {
      audit.onlyIndexed(entry);
    }
  }

  /** A crawl that broke off has no audit, and what it listed is passed over. */
  private void takeUnindexed(Sighting sighting) {
    Audit audit = audits.get(sighting.server());
    if (audit != null) {
      audit.onlyCrawled(sighting.item());
    }
    sightings.skip();
    step(++compared);
  }

  private long crawled() {
    return surveys.values().stream().mapToLong(Survey::items).sum();
  }

  private ReconcileResult result() {
    List<Server> uncrawlable = new ArrayList<>();
    surveys.values().stream()
        .filter(survey -> !survey.crawled())
        .forEach(survey -> uncrawlable.add(survey.server()));
    return new ReconcileResult(
        crawled(),
        total(Audit::added),
        total(Audit::changed),
        total(Audit::lost),
        pool.unreachable(),
        uncrawlable);
  }

  private long total(ToLongFunction<Audit> count) {
    return audits.values().stream().mapToLong(count).sum();
  }

  @Override
  public void close() {
    pool.close();
    sightings.close();
  }
}
