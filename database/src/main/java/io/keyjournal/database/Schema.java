package io.keyjournal.database;

import io.keyjournal.core.operation.KeyJournalException;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;

/**
 * A set of tables with its Flyway migrations, which lie under {@code
 * io/keyjournal/database/NAME/{sqlite,postgresql}}. Several sets can share a database.
 *
 * @param version that of the latest migration
 */
public record Schema(String name, int version) {
  /** Flyway cannot lock a SQLite file, so this process at least migrates one at a time. */
  private static final Object MIGRATING = new Object();

  private String historyTable() {
    return "keyjournal_" + name + "_history";
  }

  /** An up-to-date database is only read: that is quick, and needs no right to change it. */
  void ensure(DataSource source, JdbcUrl url) throws SQLException {
    int found = installedVersion(source);
    if (found > version) {
      throw new KeyJournalException(
          "%s has %s tables of version %d, and this keyjournal knows only %d: upgrade it"
              .formatted(url, name, found, version));
    }
    if (found < version) {
      migrate(source, url instanceof JdbcUrl.Sqlite ? "sqlite" : "postgresql");
    }
  }

  private int installedVersion(DataSource source) throws SQLException {
    try (Sql sql = new Sql(source.getConnection())) {
      String query =
          "SELECT max(CAST(version AS integer)) FROM " + historyTable() + " WHERE success";
      return sql.hasTable(historyTable()) ? sql.first(query, row -> row.getInt(1)).orElse(0) : 0;
    }
  }

  private void migrate(DataSource source, String dialect) {
    synchronized (MIGRATING) {
      Flyway.configure(Schema.class.getClassLoader())
          .dataSource(source)
          .locations("classpath:io/keyjournal/database/" + name + "/" + dialect)
          .failOnMissingLocations(true)
          .table(historyTable())
          // The database may hold other tables, which are none of ours.
          .baselineOnMigrate(true)
          .baselineVersion("0")
          .load()
          .migrate();
    }
  }
}
