package io.keyjournal.index.reconcile;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.stats.ServerActivity;
import io.keyjournal.index.store.IndexSources;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.ServerStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Settles the differences between one server's crawl and the index. A crawl is old by the time it
 * is compared, so each difference is put to the server again, and only its answer is journaled.
 */
final class ServerComparison {
  /** Time for the command that explains an absence to reach the journal. */
  static final long CONFIRM_MILLIS = 2000;

  /** This near its deadline, an item may have expired by the server's clock and not by ours. */
  private static final long EXPIRY_MARGIN_MILLIS = 2500;

  /** Time for the deletes that the server has just counted to reach the journal. */
  private static final long DELETE_TRANSIT_MILLIS = 500;

  private static final int QUESTIONS_AT_ONCE = 5000;
  private static final int MAX_UNCONFIRMED = 50_000;

  /** At least one side is there. */
  private record Difference(Key key, @Nullable IndexEntry indexed, Crawl.@Nullable Entry crawled) {}

  private record Absence(IndexEntry entry, long time) {}

  private final ServerPool pool;
  private final CrawlSummary crawl;
  private final String serverName;
  private final Past past;
  private final Supplier<ServerActivity> activity;

  private final Function<List<Key>, Set<Key>> stillListed;
  private final Consumer<List<Observation>> journal;
  private final List<Difference> differences = new ArrayList<>();
  private final List<IndexEntry> unconfirmed = new ArrayList<>();
  private final List<Observation> findings = new ArrayList<>();
  private final List<Observation> withNewCas = new ArrayList<>();
  private long lastMissedAt;
  private long added;
  private long changed;
  private long lost;

  /** The activity is that of every event that Kafka has when it is asked for. */
  ServerComparison(
      ServerPool pool,
      CrawlSummary crawl,
      Past past,
      Supplier<ServerActivity> activity,
      Function<List<Key>, Set<Key>> stillListed,
      Consumer<List<Observation>> journal) {
    this.activity = activity;
    this.stillListed = stillListed;

    this.pool = pool;
    this.crawl = crawl;
    serverName = crawl.server().name();
    this.past = past;

    this.journal = journal;
    lastMissedAt = crawl.endedAt();
  }

  void onlyCrawled(Crawl.Entry crawled) {
    if (!isEnding(crawled.deadline())) {
      ask(new Difference(crawled.key(), null, crawled));
    }
  }

  void both(IndexEntry indexed, Crawl.Entry crawled) {
    // Older servers count an item's flags in its size.
    int size = crawled.size() == indexed.size() + Integer.BYTES ? indexed.size() : crawled.size();
    if (!agrees(indexed, crawled.deadline(), size, crawled.cas())
        || mayHideOverwrite(indexed, crawled.cas())) {
      ask(new Difference(indexed.key(), indexed, crawled));
    }
  }

  void onlyIndexed(IndexEntry indexed) {
    if (indexed.asOf() > crawl.stats().readAt() || isEnding(indexed.deadline())) {
      return;
    }
    if (crawl.allowed()) {
      unconfirmed.add(indexed);
    } else {
      ask(new Difference(indexed.key(), indexed, null));
    }
    if (unconfirmed.size() >= MAX_UNCONFIRMED) {
      confirmLosses();
    }
  }

  void finish() {
    askAll();
    confirmLosses();
  }

  private static boolean agrees(IndexEntry indexed, Deadline deadline, int size, long cas) {
    return indexed.certain()
        && indexed.size() >= 0
        && indexed.size() == size
        && indexed.deadline().isCloseTo(deadline)
        && (indexed.cas() == 0 || indexed.cas() == cas);
  }

  /** An overwrite that kept the size and deadline shows only in the CAS, which restores compare. */
  private boolean mayHideOverwrite(IndexEntry indexed, long cas) {
    return isIn(past.undatedGapKeys, indexed.key())
        || (indexed.cas() == 0 && cas > past.casBeforeGaps && isInGap(indexed.key()));
  }

  private boolean isInGap(Key key) {
    return isIn(past.gapKeys, key);
  }

  private static boolean isIn(Set<KeyFilter> filters, Key key) {
    return !filters.isEmpty() && filters.stream().anyMatch(keys -> keys.matches(key));
  }

  private static boolean isEnding(Deadline deadline) {
    return deadline.hasPassed(System.currentTimeMillis() + EXPIRY_MARGIN_MILLIS);
  }

  private void ask(Difference difference) {
    differences.add(difference);
    if (differences.size() >= QUESTIONS_AT_ONCE) {
      askAll();
    }
  }

  private void askAll() {
    if (!differences.isEmpty()) {
      pool.use(
          crawl.server(),
          server -> differences.forEach(difference -> askAbout(server, difference)));
      differences.clear();
      settleNewCas();
      journalFindings();
    }
  }

  private void askAbout(Connection server, Difference difference) {
    long time = System.currentTimeMillis();
    Run run = server.opened().run();
    server.inspect(
        difference.key,
        Item.Handler.of(
            item -> seen(difference.indexed, listed(item), run, time),
            (key, why) -> {
              if (why == Miss.UNADDRESSABLE && difference.crawled != null) {
                ServerStats then = crawl.stats();
                seen(difference.indexed, difference.crawled, then.run(), then.readAt());
              } else if (why == Miss.ABSENT && difference.indexed != null) {
                unconfirmed.add(difference.indexed);
                lastMissedAt = System.currentTimeMillis();
              }
            }));
  }

  private static Crawl.Entry listed(Item item) {
    return new Crawl.Entry(item.key(), item.deadline(), item.cas(), item.size());
  }

  private void seen(@Nullable IndexEntry indexed, Crawl.Entry held, Run run, long time) {
    if (indexed == null) {
      added++;
    } else if (hasOnlyNewCas(indexed, held)) {
      withNewCas.add(observed(held, run, time));
      return;
    } else if (!agrees(indexed, held.deadline(), held.size(), held.cas())) {
      changed++;
    } else if (!mayHideOverwrite(indexed, held.cas())) {
      return;
    }
    findings.add(observed(held, run, time));
  }

  private Observation observed(Crawl.Entry held, Run run, long time) {
    return new Observation.Seen(
        held.key(),
        serverName,
        held.deadline(),
        held.size(),
        run,
        held.cas(),
        time,
        IndexSources.RECONCILE);
  }

  private boolean hasOnlyNewCas(IndexEntry indexed, Crawl.Entry held) {
    return !agrees(indexed, held.deadline(), held.size(), held.cas())
        && agrees(indexed, held.deadline(), held.size(), indexed.cas())
        && !isInGap(indexed.key());
  }

  /**
   * A restore takes a newer CAS for a newer value, and would leave the item out. So one that
   * memcached has only relocated is journaled with none.
   */
  private void settleNewCas() {
    if (withNewCas.isEmpty()) {
      return;
    }

    Optional<Reading> now =
        pool.stats(crawl.server())
            .filter(stats -> stats.relocated() > 0)
            .map(stats -> new Reading(stats, activity.get()));
    for (Observation seen : withNewCas) {
      if (now.isPresent() && now.get().explainsNewCas(past.reading, seen.size())) {
        Crawl.Entry held = new Crawl.Entry(seen.key(), seen.deadline(), 0, seen.size());
        findings.add(observed(held, seen.run(), seen.time()));
      } else {
        changed++;
        findings.add(seen);
      }
    }
    withNewCas.clear();
  }

  private void confirmLosses() {
    if (unconfirmed.isEmpty()) {
      return;
    }
    Threads.sleep(lastMissedAt + CONFIRM_MILLIS - System.currentTimeMillis());
    List<Absence> absences = new ArrayList<>();
    pool.use(
        crawl.server(), server -> unconfirmed.forEach(entry -> confirm(server, entry, absences)));
    unconfirmed.clear();
    if (!absences.isEmpty()) {
      pool.stats(crawl.server()).ifPresent(stats -> journalLosses(absences, stats));
    }
    journalFindings();
  }

  private void confirm(Connection server, IndexEntry entry, List<Absence> absences) {
    long time = System.currentTimeMillis();
    Item.Handler gone =
        ifGone(
            crawl.allowed(),
            () -> {
              if (!isEnding(entry.deadline())) {
                absences.add(new Absence(entry, time));
              }
            });
    // An item that is back may be another value, after a delete that a gap hid.
    Consumer<Item> back =
        item -> {
          if (isInGap(entry.key())) {
            seen(entry, listed(item), server.opened().run(), time);
          }
        };
    server.inspect(entry.key(), Item.Handler.of(back, gone::missed));
  }

  /**
   * For the second look at an item that seems to be gone.
   *
   * @param trustFirstLook whether the first counts as proof for a key that cannot be asked for
   */
  static Item.Handler ifGone(boolean trustFirstLook, Runnable action) {
    return Item.Handler.of(
        item -> {},
        (key, why) -> {
          if (why == Miss.ABSENT || (why == Miss.UNADDRESSABLE && trustFirstLook)) {
            action.run();
          }
        });
  }

  private void journalLosses(List<Absence> absences, ServerStats stats) {
    Reading now = new Reading(stats, activity.get());
    // A purge or an app may have deleted a key since its entry was read.
    Set<Key> listed = stillListed.apply(absences.stream().map(each -> each.entry.key()).toList());
    absences.removeIf(each -> !listed.contains(each.entry.key()));
    lost += absences.size();
    if (stats.evictions() > 0 && now.unjournaledDeletes(past.reading) > 0) {
      Threads.sleep(DELETE_TRANSIT_MILLIS);
      now = new Reading(stats, activity.get());
    }
    LossClassifier classifier =
        new LossClassifier(past.reading, now, lost, absences.size(), past.wipedAt);
    for (Absence absence : absences) {
      IndexEntry entry = absence.entry;
      LossClassifier.Verdict verdict =
          classifier.classify(entry, isIn(past.recentGapKeys, entry.key()), absence.time);
      findings.add(
          new Observation.Lost(
              entry.key(),
              entry.server(),
              entry.deadline(),
              entry.size(),
              stats.run(),
              0,
              verdict.cause(),
              Math.max(verdict.time(), past.closedAt + 1),
              IndexSources.RECONCILE));
    }
  }

  private void journalFindings() {
    journal.accept(findings);
    findings.clear();
  }

  long added() {
    return added;
  }

  long changed() {
    return changed;
  }

  long lost() {
    return lost;
  }

  /**
   * What is known of the server from before this reconcile.
   *
   * @param reading its counters as this node's last whole reconcile of it began
   * @param wipedAt when the journal last saw it restarted or flushed; or 0
   * @param closedAt when this node last closed a gap on it, or 0. What is missed now was there then
   * @param gapKeys the keys of the gaps that are open on it
   * @param recentGapKeys those of the gaps that may hide a delete since the reading
   * @param undatedGapKeys those of the gaps with no known start, such as a lost tail. The index may
   *     have applied the missing deletes, and would not miss their keys, so every item that is
   *     there is journaled
   * @param casBeforeGaps below the CAS of every write that those may hide
   */
  record Past(
      @Nullable Reading reading,
      long wipedAt,
      long closedAt,
      Set<KeyFilter> gapKeys,
      Set<KeyFilter> recentGapKeys,
      Set<KeyFilter> undatedGapKeys,
      long casBeforeGaps) {}

  /**
   * A server whose crawl has come to its end, or which forbids crawls.
   *
   * @param stats as the crawl began
   * @param endedAt Unix milliseconds
   */
  record CrawlSummary(
      Server server,
      ServerStats stats,
      boolean allowed,
      long items,
      long highestCas,
      long endedAt) {}
}
