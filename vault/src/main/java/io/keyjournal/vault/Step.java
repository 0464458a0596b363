package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.journal.Journal;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Marker;
import io.keyjournal.wire.Item;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The work of one transaction: events or the passing of time, applied to the rows. */
final class Step {
  /** An event with the partition that it came from. */
  record Delivery(int partition, Event event) {}

  static final int PAGE = 2000;

  /** Few enough that their values fit in memory whatever their size. */
  private static final int KEYS_PER_READ = 32;

  private static final int BYTES_PER_WRITE = 4 << 20;

  private final KeyRows rows;
  private final Copier copier;
  private final Checkpoint from;
  private final long now;
  private final Set<Checkpoint.DelayedFlush> flushes;

  Step(KeyRows rows, Copier copier, Checkpoint from, long now) {
    this.rows = rows;
    this.copier = copier;
    this.from = from;
    this.now = now;
    flushes = new LinkedHashSet<>(from.flushes());
  }

  /** The checkpoint that the step began with, and the flushes that are awaited now. */
  Checkpoint checkpoint() {
    return from.expecting(flushes);
  }

  /** Applies events, of which those about one key are all in scope, to the keys in scope. */
  void apply(List<Delivery> deliveries, Predicate<Key> scope) throws SQLException {
    List<Key> keys =
        deliveries.stream()
            .flatMap(
                d -> d.event instanceof KeyEvent keyed ? Stream.of(keyed.key()) : Stream.empty())
            .distinct()
            .toList();
    Map<Key, KeyState> states = rows.load(keys);
    for (Delivery delivery : deliveries) {
      if (delivery.event instanceof KeyEvent event) {
        Objects.requireNonNull(states.get(event.key()))
            .apply(event, copier.nameOf(event.server()), now);
      } else {
        int partitions = from.position().partitions();
        Predicate<Key> inPartition =
            key -> Journal.partitionOf(key, partitions) == delivery.partition;
        Optional<Effect> effect = effectOf((Marker) delivery.event);
        if (effect.isPresent()) {
          spread(effect.get().onlyFor(inPartition.and(scope)), states);
        }
      }
    }
    settle(states.values());
  }

  private Optional<Effect> effectOf(Marker marker) {
    if (marker instanceof Marker.Purge purge) {
      return Optional.of(Effect.purge(purge.filter()));
    }
    if (marker instanceof Marker.Wipe wipe) {
      return Optional.of(Effect.wipe(copier.nameOf(wipe.server()), wipe.cause()));
    }
    if (marker instanceof Marker.Flush flush) {
      var delayed = new Checkpoint.DelayedFlush(copier.nameOf(flush.server()), flush.due());
      if (flush.due() > flush.time() && !delayed.isOver(now)) {
        flushes.add(delayed);
        return Optional.empty();
      }
      return Optional.of(Effect.flush(delayed.server()));
    }
    return Optional.of(Effect.gap(((Marker.Gap) marker).keys()));
  }

  /** Applies an effect to the states in hand, and to every other row that it reaches. */
  void spread(Effect effect, Map<Key, KeyState> inHand) throws SQLException {
    inHand.values().stream()
        .filter(state -> effect.reaches().test(state.key))
        .forEach(effect.change());
    for (KeyRows.Range range : effect.ranges()) {
      forPages(
          range,
          effect.reaches().and(key -> !inHand.containsKey(key)),
          keys -> {
            Collection<KeyState> states = rows.load(keys).values();
            states.forEach(effect.change());
            rows.store(states.stream().map(state -> new KeyRows.Change(state, null)).toList(), now);
          });
    }
  }

  void forget(Predicate<Key> unwanted) throws SQLException {
    forPages(KeyRows.Range.ALL, unwanted, rows::delete);
  }

  @FunctionalInterface
  private interface PageWork {
    void accept(List<Key> keys) throws SQLException;
  }

  private void forPages(KeyRows.Range range, Predicate<Key> wanted, PageWork work)
      throws SQLException {
    for (List<Key> page = rows.scan(range, null, PAGE);
        !page.isEmpty();
        page = rows.scan(range, page.get(page.size() - 1), PAGE)) {
      work.accept(page.stream().filter(wanted).toList());
    }
  }

  /**
   * Does a page of what had become due at a moment, before which every event has been applied.
   *
   * @return whether more may be due
   */
  boolean age(long moment) throws SQLException {
    for (Checkpoint.DelayedFlush flush : from.flushes()) {
      if (flush.isOver(moment)) {
        spread(Effect.confirm(flush.server()), Map.of());
        flushes.remove(flush);
      }
    }
    List<KeyState> due = rows.due(moment, PAGE);
    for (KeyState state : due) {
      state.age(moment);
      // A copy may have been read ahead of its own write, whose outcome would then vouch for it.
      if (state.intents.areAllAnswered()) {
        copier.removeStale(state);
      }
    }
    settle(due);
    return due.size() == PAGE;
  }

  /** Ends the wait of the keys whose server did not answer. */
  Checkpoint hasten() throws SQLException {
    rows.hasten(now + KeyState.LONGEST_RETRY_MILLIS);
    return checkpoint();
  }

  /** Reads what needs reading, and stores every state. */
  private void settle(Collection<KeyState> states) throws SQLException {
    List<KeyRows.Change> changes = new ArrayList<>();
    Map<String, List<KeyState>> unread = new HashMap<>();
    for (KeyState state : states) {
      if (state.needsReading()) {
        unread.computeIfAbsent(state.server, server -> new ArrayList<>()).add(state);
      } else {
        changes.add(new KeyRows.Change(state, null));
      }
    }
    rows.store(changes, now);
    for (Map.Entry<String, List<KeyState>> server : unread.entrySet()) {
      copy(server.getKey(), server.getValue());
    }
  }

  private void copy(String server, List<KeyState> states) throws SQLException {
    List<KeyRows.Change> changes = new ArrayList<>();
    long bytes = 0;
    for (int at = 0; at < states.size(); at += KEYS_PER_READ) {
      List<KeyState> some = states.subList(at, Math.min(states.size(), at + KEYS_PER_READ));
      Map<Key, Item> values = copier.read(server, some);
      some.forEach(state -> changes.add(new KeyRows.Change(state, values.get(state.key))));
      bytes += values.values().stream().mapToLong(Item::size).sum();
      if (bytes >= BYTES_PER_WRITE) {
        rows.store(changes, now);
        changes.clear();
        bytes = 0;
      }
    }
    rows.store(changes, now);
  }
}
