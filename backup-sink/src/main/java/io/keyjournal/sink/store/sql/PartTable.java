package io.keyjournal.sink.store.sql;

import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.database.Database;
import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.RunClaim;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;

/**
 * The life of a part: {@code draft}, perhaps {@code kept}, then {@code dead}. Only a dead part
 * loses rows and only a draft can be kept, so clearing up never damages a listed snapshot.
 */
final class PartTable {
  private record Claimed(String claim, long at) {}

  private final Database database;
  private final Clock clock;

  PartTable(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  static long idOf(Part part) {
    return Long.parseLong(part.contents().pieces().get(0).name());
  }

  void add(long part, SnapshotId snapshot, Server server, String claim) {
    database.update(
        "INSERT INTO keyjournal_parts (id, snapshot, server, state, claim, claimed_ms)"
            + " VALUES (?, ?, ?, 'draft', ?, ?)",
        part,
        snapshot.text(),
        server.name(),
        claim,
        clock.millis());
  }

  void renew(String claim) {
    database.update(
        "UPDATE keyjournal_parts SET claimed_ms = ? WHERE claim = ?", clock.millis(), claim);
  }

  /** Stores a chunk, unless its part was cleared: nothing would ever remove those rows. */
  void store(long part, Chunk chunk) {
    String draft = "SELECT id FROM keyjournal_parts WHERE id = ? AND state = 'draft'";
    database.transaction(
        sql -> {
          chunk.store(sql);
          if (sql.first(draft, row -> row.getLong(1), part).isEmpty()) {
            throw cleared();
          }
        });
  }

  void keep(Sql sql, long part) throws SQLException {
    String keep = "UPDATE keyjournal_parts SET state = 'kept' WHERE id = ? AND state = 'draft'";
    if (sql.update(keep, part) == 0) {
      throw cleared();
    }
  }

  private KeyJournalException cleared() {
    return new KeyJournalException(
        "the snapshot was silent for so long that another run cleared it from %s: take it again"
            .formatted(database.url()));
  }

  static void release(Sql sql, SnapshotId snapshot) throws SQLException {
    sql.update(
        "UPDATE keyjournal_parts SET state = 'dead' WHERE snapshot = ? AND state = 'kept'",
        snapshot.text());
  }

  /** Removes the parts that were drafted under a claim and not kept. */
  void discard(String claim) {
    String discard =
        "UPDATE keyjournal_parts SET state = 'dead' WHERE claim = ? AND state = 'draft'";
    if (database.update(discard, claim) > 0) {
      removeDead();
    }
  }

  /** Removes a chunk that was committed just as another run cleared its part. */
  void removeIfCleared(long part) {
    String find = "SELECT id FROM keyjournal_parts WHERE id = ?";
    if (database.list(find, row -> row.getLong(1), part).isEmpty()) {
      remove(part);
    }
  }

  void discardAbandoned() {
    String drafts =
        "SELECT claim, max(claimed_ms) FROM keyjournal_parts WHERE state = 'draft' GROUP BY claim";
    for (Claimed draft :
        database.list(drafts, row -> new Claimed(row.getString(1), row.getLong(2)))) {
      if (RunClaim.isAbandoned(draft.claim, Duration.ofMillis(clock.millis() - draft.at))) {
        discard(draft.claim);
      }
    }
  }

  void removeDead() {
    String dead = "SELECT id FROM keyjournal_parts WHERE state = 'dead'";
    database.list(dead, row -> row.getLong(1)).forEach(this::remove);
  }

  /** A chunk at a time, so that no other writer of a SQLite file waits long. */
  private void remove(long part) {
    String firstChunk =
        "DELETE FROM keyjournal_entries WHERE part = ?"
            + " AND chunk = (SELECT min(chunk) FROM keyjournal_entries WHERE part = ?)";
    // The last statement spares a part whose rows another process is still removing.
    String partIfEmpty =
        "DELETE FROM keyjournal_parts WHERE id = ?"
            + " AND NOT EXISTS (SELECT 1 FROM keyjournal_entries WHERE part = ?)";
    int removed;
    do {
      removed = database.update(firstChunk, part, part);
    } while (removed > 0);
    database.update(partIfEmpty, part, part);
  }
}
