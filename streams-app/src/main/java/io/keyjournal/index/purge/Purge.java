package io.keyjournal.index.purge;

import io.keyjournal.api.PurgePreview;
import io.keyjournal.api.PurgeRequest;
import io.keyjournal.api.PurgeResult;
import io.keyjournal.core.FilterCoverage;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.index.entry.State;
import io.keyjournal.index.store.Sources;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes by pattern: first what the index lists, at once, and then what a crawl still finds,
 * whoever wrote it. Running a purge again is safe. Thread-safe.
 */
public final class Purge {
  /** The phase that follows the checks. */
  public static final String DELETING = "deleting";

  private final KeyIndex index;
  private final Journal journal;
  private final ConnectionSettings settings;
  private final KeyFilter guard;

  /** The guard's filter is {@link KeyFilter#NONE} if no keys are guarded. */
  public Purge(KeyIndex index, Journal journal, ConnectionSettings settings, KeyFilter guard) {
    this.index = index;
    this.journal = journal;
    this.settings = settings;
    this.guard = guard;
  }

  /** Counts the matches on the servers themselves, and changes nothing. */
  public PurgePreview preview(PurgeRequest request, Progress progress) {
    progress.phase("counting", Progress.UNKNOWN_TOTAL);
    try (Target target = new Target(servers(), settings)) {
      MatchCounter total = new MatchCounter(guard);
      Set<String> crawled = ConcurrentHashMap.newKeySet();
      if (!request.asksAboutWriters()) {
        target.startCrawls(progress);
      }
      target
          .pool()
          .onEach(server -> count(request, target, server, crawled, progress))
          .values()
          .forEach(total::addAll);
      boolean allCrawled = crawled.size() == servers().size();
      if (!allCrawled || mayMatchGuarded(request)) {
        index.awaitCaughtUp(journal.end(), progress);
        index.forEach(
            selection(request).withState(allCrawled ? State.LOST : null),
            entries -> countIndexed(entries, crawled, total, progress));
      }
      return total.preview(target.unreachable(), target.uncrawlable());
    }
  }

  private MatchCounter count(
      PurgeRequest request, Target target, Server server, Set<String> crawled, Progress progress) {
    MatchCounter counter = new MatchCounter(guard);
    if (request.asksAboutWriters()) {
      target.pool().use(server, Connection::await);
    } else if (target.readCrawl(
        server,
        request.filter(),
        keys -> {
          keys.forEach(counter::add);
          progress.advance(keys.size());
        })) {
      crawled.add(server.name());
      return counter;
    }
    return new MatchCounter(guard);
  }

  private static void countIndexed(
      List<Entry> entries, Set<String> crawled, MatchCounter total, Progress progress) {
    progress.stopIfCancelled();
    for (Entry entry : entries) {
      if (entry.state() == State.LOST) {
        total.addLost(entry.key());
      } else if (!crawled.contains(entry.server())) {
        total.add(entry.key());
      }
    }
  }

  /**
   * Returns once the index shows the deletes.
   *
   * @throws KeyJournalException before anything is deleted, if more than the max match, or guarded
   *     keys do without force
   */
  public PurgeResult run(String job, PurgeRequest request, Progress progress) {
    return deleteEverywhere(job, request, check(request, progress), progress);
  }

  /**
   * Takes up a purge that was cut short in its {@link #DELETING} phase. It has passed its checks,
   * and must not be left half done for keys written since.
   */
  public PurgeResult resume(String job, PurgeRequest request, Progress progress) {
    return deleteEverywhere(job, request, Progress.UNKNOWN_TOTAL, progress);
  }

  private PurgeResult deleteEverywhere(
      String job, PurgeRequest request, long expected, Progress progress) {
    boolean whole = !request.asksAboutWriters();
    return delete(job, request, servers(), whole, expected, progress);
  }

  /** Ends a purge on the servers that {@link #run} could not reach, and leaves the rest alone. */
  public PurgeResult finish(
      String job, PurgeRequest request, List<Server> servers, Progress progress) {
    return delete(job, request, servers, false, Progress.UNKNOWN_TOTAL, progress);
  }

  /** Returns the number of matches, if it had to count them. */
  private long check(PurgeRequest request, Progress progress) {
    Long max = request.max();
    boolean checksGuard = !request.force() && mayMatchGuarded(request);
    if (max == null && !checksGuard && request.rate() == 0) {
      return Progress.UNKNOWN_TOTAL;
    }
    PurgePreview preview = preview(request, progress);
    if (max != null && preview.count() > max) {
      throw new KeyJournalException(
          "nothing was deleted: %d keys match, and the max is %d".formatted(preview.count(), max));
    }
    if (checksGuard && preview.guarded() > 0) {
      throw new KeyJournalException(
          "nothing was deleted: %d of the matching keys are guarded, and need --force"
              .formatted(preview.guarded()));
    }
    return preview.count();
  }

  private boolean mayMatchGuarded(PurgeRequest request) {
    return FilterCoverage.mayOverlap(guard, request.filter());
  }

  private List<Server> servers() {
    return index.config().servers().servers();
  }

  /** The matching entries of the index, in any state. */
  private static Selection selection(PurgeRequest request) {
    return Selection.of(request.filter())
        .withWrittenAfter(request.writtenAfter())
        .withSource(request.source())
        .withState(null);
  }

  /** A marker stands for every key that its filter matches, so only a whole purge has one. */
  private PurgeResult delete(
      String job,
      PurgeRequest request,
      List<Server> servers,
      boolean whole,
      long expected,
      Progress progress) {
    Publisher.Batch events = journal.publisher().batch();

    KeyFilter filter = request.filter();
    progress.phase(DELETING, expected);
    Fence began = journal.end();
    index.awaitCaughtUp(began, progress);
    if (whole) {
      mark(job, marked(request), events);
    }
    try (Target target = new Target(servers, settings)) {
      Deleter deleter = new Deleter(job, request, guard, whole, target.pool(), events, progress);
      if (whole && suitsBulk(request)) {
        deleter.count(
            new BulkDeleter(job, marked(request), began, target, events, progress).run(index));
        // Little is left in the index, so the crawl will hardly list what goes meanwhile.
        target.startCrawls(progress);
        catchUp(events, progress);
        deleteIndexed(selection(request).withState(State.LIVE), target, deleter);
      } else {
        deleteIndexed(selection(request).withState(whole ? State.LIVE : null), target, deleter);
        if (!request.asksAboutWriters()) {
          target.startCrawls(progress);
        }
      }
      target
          .pool()
          .onEach(server -> target.readCrawl(server, filter, keys -> deleter.delete(server, keys)));
      if (whole) {
        // A snapshot that began after the first marker may hold items that went since.
        mark(job, marked(request), events);
      }
      catchUp(events, progress);
      return deleter.result(target);
    }
  }

  private void catchUp(Publisher.Batch events, Progress progress) {
    events.await();
    index.awaitCaughtUp(journal.end(), progress);
  }

  /** At a set rate, a listing would be stale by the time that its keys are deleted. */
  private boolean suitsBulk(PurgeRequest request) {
    return request.rate() == 0
        && (request.force() || !mayMatchGuarded(request) || guard.exclude().isEmpty())
        && marked(request).textLength() <= BulkDeleter.MAX_FILTER_LENGTH;
  }

  /**
   * Without force, a marker must not take from the vault a guarded key that is written meanwhile. A
   * guard with exclusions cannot be subtracted, and then no ghost weighs more.
   */
  private KeyFilter marked(PurgeRequest request) {
    KeyFilter filter = request.filter();
    if (request.force() || !mayMatchGuarded(request) || !guard.exclude().isEmpty()) {
      return filter;
    }
    return new KeyFilter(
        filter.match(), Stream.concat(filter.exclude().stream(), guard.match().stream()).toList());
  }

  private static void mark(String job, KeyFilter filter, Publisher.Batch events) {
    events.add(new Marker.Purge(job, filter, System.currentTimeMillis(), Sources.PURGE));
    events.await();
  }

  private void deleteIndexed(Selection listed, Target target, Deleter deleter) {
    index.forEach(listed, entries -> deleteBatch(entries, target, deleter));
  }

  private static void deleteBatch(List<Entry> entries, Target target, Deleter deleter) {
    Map<Boolean, List<Entry>> lost =
        entries.stream().collect(Collectors.partitioningBy(entry -> entry.state() == State.LOST));
    target.keysByServer(lost.getOrDefault(true, List.of())).values().forEach(deleter::forget);
    target.keysByServer(lost.getOrDefault(false, List.of())).forEach(deleter::delete);
  }
}
