package io.keyjournal.vault;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.database.Database;
import io.keyjournal.database.Sql;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.wire.Item;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Answers one request, once the vault has passed the journal's end as it stood on asking. */
final class VaultLookup {
  private static final Duration PATIENCE = Duration.ofMillis(1500);

  /** How long a call on the key gets to finish, before the answer does without its outcome. */
  private static final Duration CALL_PATIENCE = Duration.ofMillis(250);

  /** Of all the values in an answer for many keys. */
  private static final int MAX_SHARED_BYTES = 4 << 20;

  private static final String QUERY =
      "SELECT p.checkpoint, k.server, k.intents, k.flags, k.expires_ms,"
          + " CASE WHEN length(k.value) <= ? THEN k.value END, k.state, k.purge_hold, k.key,"
          + " k.awaited_offer"
          + " FROM keyjournal_vault_progress p LEFT JOIN keyjournal_vault k"
          + " ON k.pool = p.pool AND k.key IN (%s) WHERE p.pool = ?";

  /**
   * One key's row.
   *
   * @param awaitsOffer whether its value is with its writer, if anywhere
   * @param tooLarge whether it has a value that was not read
   */
  private record Row(
      Optional<Item> item,
      List<OpenIntents.Call> calls,
      boolean unprotected,
      boolean awaitsOffer,
      boolean tooLarge) {
    static final Row NONE = new Row(Optional.empty(), List.of(), false, false, false);
  }

  /** Rows and the checkpoint that they belong to, read in one step. */
  private record Rows(Checkpoint checkpoint, Map<Key, Row> found) {
    Row of(Key key) {
      return found.getOrDefault(key, Row.NONE);
    }
  }

  private final Journal journal;
  private final WriterStatus writer;
  private final Clock clock;
  private final Database database;

  private final long startedAt = System.nanoTime();

  VaultLookup(Journal journal, WriterStatus writer, Clock clock, Database database) {
    this.journal = journal;
    this.writer = writer;
    this.clock = clock;
    this.database = database;
  }

  Optional<Item> find(Key key) throws InterruptedException {
    return find(key, journalEnd(), true);
  }

  private Optional<Item> find(Key key, Fence end, boolean isFirstLook) throws InterruptedException {
    List<Key> keys = List.of(key);
    while (true) {
      long steps = writer.steps();
      Rows rows = rowsAfter(keys, end, Integer.MAX_VALUE);
      Row row = rows.of(key);
      if (isFirstLook && row.unprotected) {
        // The vault may have found a write on the server whose intent came after the question.
        return find(key, askKafka(), false);
      }
      if (row.awaitsOffer) {
        if (left(PATIENCE) <= 0) {
          throw new UnavailableException("the key's writer has yet to send its value");
        }
      } else if (row.calls.isEmpty()) {
        return row.item;
      } else if (left(CALL_PATIENCE) <= 0) {
        Optional<Item> item = despiteOpenCalls(key, row, rows.checkpoint);
        // An offer is removed as its call ends.
        if (select(keys, 0).filter(now -> now.of(key).calls.equals(row.calls)).isPresent()) {
          return item;
        }
      }
      awaitStepAfter(steps);
    }
  }

  Map<Key, Optional<Item>> findSettled(List<Key> keys) throws InterruptedException {
    Rows rows = rowsAfter(keys, journalEnd(), MAX_SHARED_BYTES / keys.size());
    Map<Key, Optional<Item>> settled = new HashMap<>();
    for (Key key : keys) {
      Row row = rows.of(key);
      if (row.calls.isEmpty() && !row.unprotected && !row.awaitsOffer && !row.tooLarge) {
        settled.put(key, row.item);
      }
    }
    return settled;
  }

  private Rows rowsAfter(List<Key> keys, Fence end, int maxValueBytes) throws InterruptedException {
    while (true) {
      long steps = writer.steps();
      Optional<ReadAhead> ahead = writer.readAhead;
      Optional<Rows> rows = select(keys, maxValueBytes);
      if (rows.isPresent() && rows.get().checkpoint.vouchesFor(keys, end, ahead)) {
        return rows.get();
      }
      awaitStepAfter(steps);
    }
  }

  /** Returns once the rows reflect every event that was journaled before this call. */
  void awaitAll() throws InterruptedException {
    Fence end = journalEnd();
    for (long steps = writer.steps();
        writer.reached.filter(at -> at.position().distanceTo(end) == 0).isEmpty();
        steps = writer.steps()) {
      awaitStepAfter(steps);
    }
  }

  private void awaitStepAfter(long steps) throws InterruptedException {
    if (left(PATIENCE) <= 0) {
      throw new UnavailableException("the vault has not caught up with the journal");
    }
    writer.awaitStepAfter(steps);
  }

  /** Answers as {@link KeyState} will once the calls lapse, if the server has lost the key. */
  private Optional<Item> despiteOpenCalls(Key key, Row row, Checkpoint checkpoint) {
    Optional<Item> item = row.item;
    boolean isInDoubt = false;
    for (OpenIntents.Call call : row.calls) {
      if (call.replaced()) {
        continue;
      }
      Optional<Offer> offer =
          database.query(
              sql ->
                  new OfferRows(sql.within(PATIENCE), journal.config().pool())
                      .find(key, call.id()));
      if (call.isUnacknowledged(offer)) {
        isInDoubt |= !call.answered();
        continue;
      }
      if (offer.isEmpty() || call.overtaken() || (call.outranked() && offer.get().conditional())) {
        // It may be a delete.
        return Optional.empty();
      }
      if (offer.get().conditional()) {
        isInDoubt |= !call.answered();
      } else if (!call.outranked()) {
        item = unlessEnded(offer.get().item(), call.server(), checkpoint);
        isInDoubt = false;
      }
    }
    if (isInDoubt) {
      throw new UnavailableException("a write of this key is under way");
    }
    return item;
  }

  private Optional<Item> unlessEnded(Item item, String server, Checkpoint checkpoint) {
    long now = clock.millis();
    return item.deadline().hasPassed(now) || checkpoint.mayHaveFlushed(server, now)
        ? Optional.empty()
        : Optional.of(item);
  }

  private long left(Duration patience) {
    return patience.toNanos() - (System.nanoTime() - startedAt);
  }

  private Fence journalEnd() throws InterruptedException {
    // Connecting and migrating are left to the writer, for whom nobody waits.
    Optional<Checkpoint> before = writer.reached;
    while (before.isEmpty()) {
      awaitStepAfter(writer.steps());
      before = writer.reached;
    }
    Fence end = askKafka();
    // New events would come at offsets that the rows seem to stand for.
    if (before.get().isInTopicOf(end) && end.distanceTo(before.get().position()) > 0) {
      throw new UnavailableException("Kafka has lost events that it once had");
    }
    return end;
  }

  private Fence askKafka() throws InterruptedException {
    try {
      // While Kafka is down a miss is quick, and still asks, so that its return is noticed.
      long wait = journal.ends().hasBeenSilentFor(PATIENCE) ? 0 : left(PATIENCE);
      return journal.ends().next().get(wait, TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw new UnavailableException(Causes.describe(e), e);
    } catch (TimeoutException e) {
      throw new UnavailableException("Kafka does not say where the journal ends", e);
    }
  }

  private Optional<Rows> select(List<Key> keys, int maxValueBytes) {
    String query = QUERY.replace("%s", "?" + ",?".repeat(keys.size() - 1));
    List<Object> arguments = new ArrayList<>(List.of(maxValueBytes));
    keys.forEach(key -> arguments.add(key.bytes()));
    arguments.add(journal.config().pool().name());
    return database.query(
        sql -> {
          try (PreparedStatement select =
              sql.within(PATIENCE).connection().prepareStatement(query)) {
            Sql.bind(select, arguments.toArray());
            try (ResultSet rows = select.executeQuery()) {
              return rows.next() ? Optional.of(readAll(rows)) : Optional.empty();
            }
          }
        });
  }

  private Rows readAll(ResultSet row) throws SQLException {
    Rows rows = new Rows(JsonColumn.read(row.getString(1), Checkpoint.class), new HashMap<>());
    do {
      byte[] key = row.getBytes(9);
      if (key != null) {
        rows.found.put(Key.wrap(key), read(Key.wrap(key), row, rows.checkpoint));
      }
    } while (row.next());
    return rows;
  }

  private Row read(Key key, ResultSet row, Checkpoint checkpoint) throws SQLException {
    String server = row.getString(2);
    String state = row.getString(7);
    Optional<PurgeHold> hold =
        Optional.ofNullable(row.getString(8)).map(text -> JsonColumn.read(text, PurgeHold.class));
    // Only a protected row has a value.
    byte[] value = row.getBytes(6);
    return new Row(
        value == null
            ? Optional.empty()
            : unlessEnded(
                Item.of(key, (int) row.getLong(4), KeyRows.deadline(row, 5), value),
                server,
                checkpoint),
        Stream.of(JsonColumn.read(row.getString(3), OpenIntents.Call[].class))
            .map(call -> hold.map(held -> held.struck(call)).orElse(call))
            .toList(),
        state.equals("unprotected"),
        state.equals("pending") && row.getString(10) != null,
        state.equals("protected") && value == null);
  }
}
