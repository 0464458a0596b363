package io.keyjournal.index.store;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.Place;
import io.keyjournal.index.entry.Selection;
import io.keyjournal.index.tally.Branch;
import io.keyjournal.index.tally.Census;
import io.keyjournal.index.tally.History;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the entries of one partition, leaving out those whose time is over. Thread-safe. */
public final class Partition {
  /** The row that says how far the partition has come. */
  record Summary(int version, long position, History history, List<Erasure> erasures) {
    static final byte[] KEY = KeyRange.reserved('s');

    static Summary load(Rows rows) {
      byte[] saved = rows.get(KEY);
      try {
        return saved == null
            ? new Summary(RowFormat.VERSION, 0, History.EMPTY, List.of())
            : Json.read(saved, Summary.class);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private record Subtree(Selection selection, @Nullable Key prefix, int limit) {}

  private final int number;
  private final Rows rows;
  private final StoreSettings settings;
  private final Standing progress;
  private final History.Counter counters;
  private final Erasure.Pending erasures;
  private final Sweep sweep;
  private final Recounts<KeyFilter, Census> censuses;
  private final Recounts<Subtree, Branch> branches;

  Partition(int number, Rows rows, StoreSettings settings) {
    this.number = number;
    this.rows = rows;
    this.settings = settings;
    Summary saved = Summary.load(rows);
    progress = new Standing(saved.position());
    counters = new History.Counter(saved.history());
    erasures = new Erasure.Pending(saved.erasures());
    sweep = new Sweep(rows, settings, progress, erasures);
    censuses = new Recounts<>(settings::now, this::takeCensus);
    branches = new Recounts<>(settings::now, this::countBranch);
  }

  public int number() {
    return number;
  }

  public Standing progress() {
    return progress;
  }

  public Sweep sweep() {
    return sweep;
  }

  History.Counter counters() {
    return counters;
  }

  Erasure.Pending erasures() {
    return erasures;
  }

  public History history() {
    return counters.history(settings.now());
  }

  /** The first entries after a place, of the keys whose last event is before an offset. */
  public List<Entry> list(Selection selection, long before, @Nullable Place after, int limit) {
    List<Entry> found = new ArrayList<>();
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

  public long count(Selection selection) {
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
  public List<Entry> copies(Key key) {
    long now = settings.now();
    List<Erasure> pending = erasures.pending();
    return new RowFormat()
        .decode(key, rows.get(key.bytes()), pending).stream()
            .filter(entry -> settings.isListed(entry.server()) && !settings.isOver(entry, now))
            .toList();
  }

  /** The executor takes the new count of a large partition, while the last one serves. */
  public Census census(Executor background) {
    return censuses.get(KeyFilter.ALL, background);
  }

  public Branch branch(Selection selection, @Nullable Key prefix, int limit, Executor background) {
    return branches.get(new Subtree(selection, prefix, limit), background);
  }

  private Census takeCensus(KeyFilter filter, LongAdder rowsRead) {
    Census.Counter counter = new Census.Counter(settings.now());
    scan(
        KeyRange.ALL,
        filter,
        Long.MAX_VALUE,
        rowsRead,
        entry -> {
          counter.add(entry, settings.isListed(entry.server()));
          return true;
        });
    return counter.finish(rows.bytesOnDisk());
  }

  private Branch countBranch(Subtree subtree, LongAdder rowsRead) {
    byte[] prefix = subtree.prefix == null ? new byte[0] : subtree.prefix.bytes();
    Branch.Counter counter = new Branch.Counter(prefix.length, subtree.limit, settings.now());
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
      KeyRange range, Selection selection, LongAdder rowsRead, Predicate<Entry> visitor) {
    scan(
        range,
        selection.filter(),
        Long.MAX_VALUE,
        rowsRead,
        entry -> !shows(selection, entry) || visitor.test(entry));
  }

  private boolean shows(Selection selection, Entry entry) {
    return selection.admits(entry) && settings.isListed(entry.server());
  }

  private void scan(
      KeyRange range, KeyFilter filter, long before, LongAdder rowsRead, Predicate<Entry> visitor) {
    long now = settings.now();
    RowFormat format = new RowFormat();
    List<Erasure> pending = erasures.pending();
    rows.scan(
        range.narrowedTo(filter),
        key -> {
          rowsRead.increment();
          return filter.matches(key);
        },
        (key, row) -> {
          if (RowFormat.offsetOf(row) < before) {
            for (Entry entry : format.decode(Key.wrap(key), row, pending)) {
              if (!settings.isOver(entry, now) && !visitor.test(entry)) {
                return false;
              }
            }
          }
          return true;
        });
  }
}
