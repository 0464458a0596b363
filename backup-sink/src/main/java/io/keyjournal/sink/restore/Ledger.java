package io.keyjournal.sink.restore;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Run;
import io.keyjournal.core.table.KeyTable;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Outcome;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The items of one server that this restore has added, so that an event that comes late can still
 * take one back. It shares its history's monitor: an item is either judged with an event, or is
 * here when the event comes.
 */
final class Ledger implements AutoCloseable {
  /**
   * An item that was added.
   *
   * @param stored its deadline in the snapshot
   * @param given the deadline that it was added with
   */
  record Added(long digest, int size, long snapshotCas, long stored, long given, long time) {}

  private static final int DIGEST = 0;
  private static final int SIZE = 1;
  private static final int SNAPSHOT_CAS = 2;
  private static final int STORED = 3;
  private static final int GIVEN = 4;
  private static final int CAS = 5;
  private static final int TIME = 6;

  /** In place of a size: the item has been found superseded, and needs no second look. */
  private static final int SETTLED = -1;

  private final KeyTable table = new KeyTable(7);
  private final History history;
  private final Routes routes;
  private final Tally tally;

  Ledger(History history, Routes routes, Tally tally) {
    this.history = history;
    this.routes = routes;
    this.tally = tally;
  }

  /** Notes an item once its add has been answered, and judges it again. */
  void add(Key key, Added item, long cas, Route route, Connection connection) {
    synchronized (history) {
      long row = table.findOrAdd(key);
      table.set(row, DIGEST, item.digest);
      table.set(row, SIZE, item.size);
      table.set(row, SNAPSHOT_CAS, item.snapshotCas);
      table.set(row, STORED, item.stored);
      table.set(row, GIVEN, item.given);
      table.set(row, CAS, cas);
      table.set(row, TIME, item.time);
    }
    correction(key, route).ifPresent(correction -> correction.accept(connection));
  }

  /** Judges a key's item again, after an event about it. */
  void review(Key key, TargetConnections connections) {
    Route route = routes.of(key);
    if (route != null) {
      correction(key, route).ifPresent(correction -> connections.use(route.target(), correction));
    }
  }

  /** Judges every item again, after an event about many keys. */
  void reviewAll(TargetConnections connections) {
    synchronized (history) {
      table.forEach(row -> review(table.key(row), connections));
    }
  }

  private Optional<Consumer<Connection>> correction(Key key, Route route) {
    synchronized (history) {
      long row = table.find(key);
      if (row == KeyTable.NONE || table.get(row, SIZE) == SETTLED) {
        return Optional.empty();
      }
      Added item = read(row);
      long cas = table.get(row, CAS);
      if (route.isSuperseded(key, item.snapshotCas, cas)) {
        table.set(row, SIZE, SETTLED);
        return Optional.of(
            to -> takeBack(to, route, key, item.digest, item.snapshotCas, cas, this::countLate));
      }
      Deadline deadline = new Deadline(route.deadline(key, item.snapshotCas, item.stored));
      if (deadline.epochMillis() == item.given) {
        return Optional.empty();
      }
      table.set(row, GIVEN, deadline.epochMillis());
      return Optional.of(to -> retouch(to, key, cas, new Deadline(item.given), deadline));
    }
  }

  private void countLate() {
    tally.restored.decrement();
    tally.superseded.increment();
    tally.takenBack.increment();
  }

  /** Deletes a superseded item if the target holds its very bytes, and no app can have put them. */
  static void takeBack(
      Connection to,
      Route route,
      Key key,
      long digest,
      long snapshotCas,
      long addedCas,
      Runnable done) {
    to.fetch(
        key,
        Item.Handler.ofHits(
            held -> {
              if (Digest.of(held) == digest && route.mayBeGhost(held, snapshotCas, addedCas)) {
                to.delete(
                    key,
                    held.cas(),
                    (deleted, outcome) -> {
                      if (outcome == Outcome.DONE) {
                        done.run();
                      }
                    });
              }
            }));
  }

  /** Repeats a touch that reached the item before its loss, and the journal after the add. */
  private static void retouch(Connection to, Key key, long cas, Deadline given, Deadline deadline) {
    to.inspect(
        key,
        Item.Handler.ofHits(
            held -> {
              if (held.cas() == cas
                  && held.deadline().isCloseTo(given)
                  && !held.deadline().isCloseTo(deadline)) {
                to.touch(key, deadline, (touched, outcome) -> {});
              }
            }));
  }

  /** Describes the items that still stand, for the journal. */
  void describe(boolean undoesPurge, Consumer<Observation> journal) {
    table.forEach(
        row -> {
          Key key = table.key(row);
          Added item = read(row);
          Route route = routes.of(key);
          if (route != null && item.size != SETTLED) {
            String server = route.target().name();
            Deadline given = new Deadline(item.given);
            Run run = route.stats().run();
            long cas = table.get(row, CAS);
            journal.accept(
                undoesPurge
                    ? new Observation.Unpurged(key, server, given, item.size, run, cas, item.time)
                    : new Observation.Restored(
                        key, server, given, item.size, run, cas, item.time, "restore"));
          }
        });
  }

  private Added read(long row) {
    return new Added(
        table.get(row, DIGEST),
        (int) table.get(row, SIZE),
        table.get(row, SNAPSHOT_CAS),
        table.get(row, STORED),
        table.get(row, GIVEN),
        table.get(row, TIME));
  }

  @Override
  public void close() {
    table.close();
  }
}
