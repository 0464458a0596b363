package io.keyjournal.index.store;

import io.keyjournal.index.entry.Entry;
import io.keyjournal.index.entry.State;
import io.keyjournal.schemas.Key;
import io.keyjournal.schemas.KeyFilter;
import io.keyjournal.schemas.event.Command;
import io.keyjournal.schemas.event.KeyEvent;
import io.keyjournal.schemas.event.Marker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/** Changes a partition's rows, many at a time. For its stream thread. */
final class Editor {
  private static final int MARKER_BATCH = 8192;

  /** Keeps a row within the size of a Kafka record, whatever servers events name. */
  private static final int MAX_UNLISTED_COPIES = 32;

  private final IndexStore store;
  private final StoreSettings settings;
  private final Ledger ledger;
  private final Sweep sweep;
  private final RowFormat format = new RowFormat();
  private final List<KeyValue<byte[], byte[]>> changes = new ArrayList<>();
  private long earliestDue = Long.MAX_VALUE;

  Editor(IndexStore store, StoreSettings settings, Ledger ledger, Sweep sweep) {
    this.store = store;
    this.settings = settings;
    this.ledger = ledger;
    this.sweep = sweep;
  }

  /**
   * Applies events given in the journal's order, which the stable sort keeps for each key. Every
   * key is written, changed or not: after a crash the rows may be ahead of the changelog.
   */
  void applyAll(List<KeyEvent> events) {
    events.sort(Comparator.comparing(KeyEvent::key));
    List<byte[]> keys = new ArrayList<>(events.size());
    for (int i = 0; i < events.size(); i++) {
      if (i == 0 || !events.get(i).key().equals(events.get(i - 1).key())) {
        keys.add(events.get(i).key().bytes());
      }
    }
    long now = settings.now();
    int next = 0;
    for (byte[] row : store.rows().getAll(keys)) {
      Key key = events.get(next).key();
      List<Entry> entries = format.decode(key, row);
      do {
        applyOne(events.get(next++), entries, now);
      } while (next < events.size() && events.get(next).key().equals(key));
      put(key, entries);
    }
    write();
  }

  private void applyOne(KeyEvent event, List<Entry> entries, long now) {
    if (event instanceof Command command && command.op() == Command.Op.DELETE) {
      // The key is not wanted any more, wherever it was lost.
      entries.removeIf(entry -> entry.state() == State.LOST);
    }
    if (event.server().isEmpty()) {
      return;
    }
    String server = settings.nameOf(event.server());
    int at = 0;
    while (at < entries.size() && entries.get(at).server().compareTo(server) < 0) {
      at++;
    }
    boolean known = at < entries.size() && entries.get(at).server().equals(server);
    if (!known && entries.size() >= MAX_UNLISTED_COPIES && !settings.isListed(server)) {
      return;
    }
    Entry old = known ? entries.remove(at) : null;
    Entry changed = Transitions.apply(old, event, server, now);
    if (changed != null) {
      entries.add(at, changed);
      countLoss(old, changed);
    }
  }

  /** A purge's own deletes take the live entries, each once its server has let it go. */
  void purge(Marker.Purge purge) {
    rewrite(purge.filter(), entries -> entries.removeIf(entry -> entry.state() == State.LOST));
  }

  void flush(Marker.Flush flush) {
    String server = settings.nameOf(flush.server());
    noteWipe(server, flush.due());
    // A delayed flush is journaled again once it has struck.
    if (flush.due() <= flush.time()) {
      rewrite(KeyFilter.ALL, entries -> entries.removeIf(entry -> entry.server().equals(server)));
    }
  }

  /** Items written since the wipe may have been journaled before it, so its time decides. */
  void wipe(Marker.Wipe wipe) {
    String server = settings.nameOf(wipe.server());
    noteWipe(server, wipe.time());
    rewrite(
        KeyFilter.ALL,
        entries ->
            entries.replaceAll(
                entry ->
                    entry.server().equals(server) && entry.asOf() < wipe.time()
                        ? countLoss(entry, Transitions.lost(entry, wipe.cause(), wipe.time()))
                        : entry));
  }

  void sweep(Sweep.Batch batch) {
    if (batch.keys().isEmpty()) {
      return;
    }
    List<byte @Nullable []> rows =
        store.rows().getAll(batch.keys().stream().map(Key::bytes).toList());
    for (int i = 0; i < rows.size(); i++) {
      Key key = batch.keys().get(i);
      List<Entry> entries = format.decode(key, rows.get(i));
      if (entries.removeIf(batch.cut()::takes)) {
        put(key, entries);
      }
    }
    write();
  }

  private void noteWipe(String server, long time) {
    if (settings.isListed(server)) {
      ledger.wiped(server, time);
    }
  }

  private Entry countLoss(@Nullable Entry old, Entry changed) {
    boolean wasLost = old != null && old.state() == State.LOST && old.asOf() == changed.asOf();
    if (changed.state() == State.LOST && !wasLost && settings.isListed(changed.server())) {
      ledger.lost(changed);
      sweep.noteLoss();
    }
    return changed;
  }

  private void rewrite(KeyFilter filter, Consumer<List<Entry>> change) {
    store
        .rows()
        .scan(
            KeyRange.ALL.narrowedTo(filter),
            (key, row) -> {
              if (filter.matches(key)) {
                rewriteRow(Key.wrap(key), row, change);
              }
              return true;
            });
    write();
  }

  private void rewriteRow(Key key, byte[] row, Consumer<List<Entry>> change) {
    List<Entry> before = format.decode(key, row);
    List<Entry> after = new ArrayList<>(before);
    change.accept(after);
    if (!after.equals(before)) {
      put(key, after);
    }
    if (changes.size() >= MARKER_BATCH) {
      write();
    }
  }

  private void put(Key key, List<Entry> entries) {
    for (Entry entry : entries) {
      earliestDue = Math.min(earliestDue, settings.sweepTime(entry));
    }
    changes.add(KeyValue.pair(key.bytes(), format.encode(entries)));
  }

  private void write() {
    store.write(changes);
    changes.clear();
    sweep.noteDue(earliestDue);
    earliestDue = Long.MAX_VALUE;
  }
}
