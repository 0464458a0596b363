package io.keyjournal.index.store;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.index.entry.Cursor;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.index.stats.IndexHistory;
import io.keyjournal.index.stats.IndexTotals;
import io.keyjournal.index.stats.PrefixTreeLevel;
import io.keyjournal.index.stats.ServerActivity;
import io.keyjournal.index.stats.TrafficWindow;
import io.keyjournal.index.store.DeferredChanges.Losses;
import io.keyjournal.schemas.Notice.Heartbeat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the entries of one partition, leaving out those whose time is over. Thread-safe. */
public final class IndexPartition {
  /** The row that says how far the partition has come. */
  record Summary(int version, long position, IndexHistory history, List<Erasure> erasures) {
    static final byte[] KEY = KeyRange.reserved("s");

    static Summary load(RocksRows rows) {
      return IndexPartition.load(
          rows,
          KEY,
          Summary.class,
          new Summary(RowFormat.VERSION, 0, IndexHistory.EMPTY, List.of()));
    }
  }

  private record Subtree(EntrySelection selection, @Nullable Key prefix, int limit) {}

  static final byte[] ACTIVITY_KEY = KeyRange.reserved("a");

  private final int number;
  private final ServerActivity.Counter activity;
  private final RocksRows rows;
  private final EntryPolicy policy;
  private final PartitionProgress progress;
  private final IndexHistory.Counter counters;
  private final DeferredChanges deferred;
  private final EntrySweeper sweep;
  private final GapTable gaps;
  private final TailCheck tail;
  private final KeyWatches watches;
  private final TrafficWindow traffic;
  private final CountCache<KeyFilter, IndexTotals> totals;
  private final CountCache<Subtree, PrefixTreeLevel> branches;

  IndexPartition(int number, RocksRows rows, EntryPolicy policy) {
    this.number = number;
    this.rows = rows;
    this.policy = policy;
    Summary saved = Summary.load(rows);
    progress = new PartitionProgress(saved.position());
    counters = new IndexHistory.Counter(saved.history());
    activity =
        new ServerActivity.Counter(
            load(rows, ACTIVITY_KEY, ServerActivity.ByServer.class, ServerActivity.ByServer.NONE));
    deferred =
        new DeferredChanges(
            load(rows, Losses.KEY, Losses.class, Losses.of(List.of())).losses(), saved.erasures());
    sweep = new EntrySweeper(rows, policy, progress, deferred);
    gaps = new GapTable(rows, policy);
    tail = new TailCheck(number, rows, saved.position());
    traffic = new TrafficWindow(policy::now);
    watches = new KeyWatches(policy::now);
    totals = new CountCache<>(policy::now, this::countTotals);
    branches = new CountCache<>(policy::now, this::countBranch);
  }

  private static <T> T load(RocksRows rows, byte[] key, Class<T> type, T ifAbsent) {
    byte[] saved = rows.get(key);
    try {
      return saved == null ? ifAbsent : IndexJson.read(saved, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public ServerActivity.Counter activity() {
    return activity;
  }

  /** See {@link EntryPolicy#noteOutage}. */
  public void noteOutage(String server, long since) {
    policy.noteOutage(server, since);
  }

  public int number() {
    return number;
  }

  public PartitionProgress progress() {
    return progress;
  }

  public EntrySweeper sweep() {
    return sweep;
  }

  /** Empty but in the partition of notices. */
  public GapTable gaps() {
    return gaps;
  }

  /**
   * The last heartbeats of the writers that have fallen silent. Only time in which Kafka answered
   * counts, and only up to where this partition has read.
   */
  public List<Heartbeat> silentWriters() {
    long silentSince = progress.currentAsOf().orElse(0) - Heartbeat.SILENT_AFTER.toMillis();
    return progress.inTouchSince() <= silentSince ? gaps.unheardSince(silentSince) : List.of();
  }

  TrafficWindow traffic() {
    return traffic;
  }

  /** Empty but in the partition of notices. */
  public TrafficWindow.Summary recentTraffic(int limit) {
    return traffic.summary(limit, policy::nameOf);
  }

  public KeyWatches watches() {
    return watches;
  }

  public TailCheck tail() {
    return tail;
  }

  /** Whether a read or a write has found the files damaged. */
  public boolean isDamaged() {
    return rows.isDamaged();
  }

  IndexHistory.Counter counters() {
    return counters;
  }

  DeferredChanges deferred() {
    return deferred;
  }

  public IndexHistory history() {
    return counters.history(policy.now());
  }

  /** The first entries after a place, of the keys whose last event is before an offset. */
  public List<IndexEntry> list(
      EntrySelection selection, long before, @Nullable Cursor after, int limit) {
    List<IndexEntry> found = new ArrayList<>();
    scan(
        after == null ? KeyRange.ALL : KeyRange.ALL.notBefore(after.key().bytes()),
        selection.filter(),
        before,
        new LongAdder(),
        entry -> {
          if (shows(selection, entry) && (after == null || after.isBefore(entry))) {
            found.add(entry);
          }
          return found.size() < limit;
        });
    return found;
  }

  /** The entries that follow a place in the order of {@link IndexEntry#NEWEST_FIRST}. */
  public List<IndexEntry> newest(EntrySelection selection, @Nullable Cursor after, int limit) {
    NavigableSet<IndexEntry> found = new TreeSet<>(IndexEntry.NEWEST_FIRST);
    select(
        KeyRange.ALL,
        selection,
        new LongAdder(),
        entry -> {
          if ((after == null || after.isBefore(entry))
              && found.add(entry)
              && found.size() > limit) {
            found.pollLast();
          }
          return true;
        });
    return List.copyOf(found);
  }

  public long count(EntrySelection selection) {
    LongAdder count = new LongAdder();
    select(
        KeyRange.ALL,
        selection,
        new LongAdder(),
        entry -> {
          count.increment();
          return true;
        });
    return count.sum();
  }

  /** A key's entries on all servers. */
  public List<IndexEntry> copies(Key key) {
    long now = policy.now();
    List<DeferredChange> pending = deferred.pending();
    return new RowFormat()
        .decode(key, rows.get(key.bytes()), pending).stream()
            .filter(entry -> policy.isListed(entry.server()) && !policy.isOver(entry, now))
            .toList();
  }

  /** The executor takes the new count of a large partition, while the last one serves. */
  public IndexTotals totals(Executor background) {
    return totals.get(KeyFilter.ALL, background);
  }

  public PrefixTreeLevel branch(
      EntrySelection selection, @Nullable Key prefix, int limit, Executor background) {
    return branches.get(new Subtree(selection, prefix, limit), background);
  }

  private IndexTotals countTotals(KeyFilter filter, LongAdder rowsRead) {
    IndexTotals.Counter counter = new IndexTotals.Counter(policy.now());
    scan(
        KeyRange.ALL,
        filter,
        Long.MAX_VALUE,
        rowsRead,
        entry -> {
          counter.add(entry, policy.isListed(entry.server()));
          return true;
        });
    return counter.finish(rows.bytesOnDisk());
  }

  private PrefixTreeLevel countBranch(Subtree subtree, LongAdder rowsRead) {
    byte[] prefix = subtree.prefix == null ? new byte[0] : subtree.prefix.bytes();
    PrefixTreeLevel.Counter counter =
        new PrefixTreeLevel.Counter(prefix.length, subtree.limit, policy.now());
    select(
        KeyRange.startingWith(prefix),
        subtree.selection,
        rowsRead,
        entry -> {
          counter.add(entry);
          return true;
        });
    return counter.finish();
  }

  private void select(
      KeyRange range, EntrySelection selection, LongAdder rowsRead, Predicate<IndexEntry> visitor) {
    scan(
        range,
        selection.filter(),
        Long.MAX_VALUE,
        rowsRead,
        entry -> !shows(selection, entry) || visitor.test(entry));
  }

  private boolean shows(EntrySelection selection, IndexEntry entry) {
    return selection.admits(entry) && policy.isListed(entry.server());
  }

  private void scan(
      KeyRange range,
      KeyFilter filter,
      long before,
      LongAdder rowsRead,
      Predicate<IndexEntry> visitor) {
    long now = policy.now();
    RowFormat format = new RowFormat();
    List<DeferredChange> pending = deferred.pending();
    rows.scan(
        range.narrowedTo(filter),
        key -> {
          rowsRead.increment();
          return filter.matches(key);
        },
        (key, row) -> {
          if (RowFormat.offsetOf(row) < before) {
            for (IndexEntry entry : format.decode(Key.wrap(key), row, pending)) {
              if (!policy.isOver(entry, now) && !visitor.test(entry)) {
                return false;
              }
            }
          }
          return true;
        });
  }
}
