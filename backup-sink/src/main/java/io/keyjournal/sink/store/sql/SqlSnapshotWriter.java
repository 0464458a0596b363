package io.keyjournal.sink.store.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.database.Database;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.database.Sql;
import io.keyjournal.sink.store.Manifest;
import io.keyjournal.sink.store.ManifestJson;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.PartWriter;
import io.keyjournal.sink.store.RunClaim;
import io.keyjournal.sink.store.SnapshotWriter;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A snapshot whose parts are in the state {@code draft} until one transaction keeps them all. */
final class SqlSnapshotWriter implements SnapshotWriter {
  private static final Logger LOG = LoggerFactory.getLogger(SqlSnapshotWriter.class);

  private final Database database;
  private final PartTable parts;
  private final SnapshotId id;
  private final RunClaim claim;
  private final List<Long> begun = new CopyOnWriteArrayList<>();

  SqlSnapshotWriter(Database database, PartTable parts, SnapshotId id, Clock clock) {
    this.database = database;
    this.parts = parts;
    this.id = id;
    claim = new RunClaim(parts::renew, clock);
  }

  @Override
  public PartWriter part(Server server) {
    long part = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
    begun.add(part);
    parts.add(part, id, server, claim.text());
    return new SqlPartWriter(
        parts,
        part,
        database.url() instanceof JdbcUrl.Postgres ? CopyChunk::new : Chunk.Inserts::new);
  }

  @Override
  public boolean commit(Manifest manifest) {
    return database.commit(
        sql -> {
          if (!insert(sql, manifest)) {
            return false;
          }
          for (Part part : manifest.parts()) {
            parts.keep(sql, PartTable.idOf(part));
          }
          return true;
        });
  }

  private static boolean insert(Sql sql, Manifest manifest) throws SQLException {
    int inserted =
        sql.update(
            "INSERT INTO keyjournal_snapshots (id, pool, started_ms, parent, items, manifest)"
                + " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            manifest.id().text(),
            manifest.pool().name(),
            manifest.startedAt().toEpochMilli(),
            manifest.parent().map(SnapshotId::text).orElse(null),
            manifest.items(),
            new String(ManifestJson.write(manifest), UTF_8));
    return inserted == 1;
  }

  @Override
  public void close() {
    claim.close();
    try {
      parts.discard(claim.text());
      begun.forEach(parts::removeIfCleared);
    } catch (KeyJournalException e) {
      LOG.debug("the next run will clear the remains of {}: {}", id, e.getMessage());
    }
  }
}
