package io.keyjournal.testkit;

import io.keyjournal.core.Server;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One PostgreSQL for all the tests of a JVM, which keep apart by schema. */
public final class TestPostgres {
  public static final String USER = "keyjournal";

  /** Made anew for each JVM, so that a test can look for it in what the product prints. */
  public static final String PASSWORD = UUID.randomUUID().toString();

  private static @Nullable Server server;

  private TestPostgres() {}

  /** The shared server, started at first use. */
  public static synchronized Server server() {
    if (server == null) {
      server = SharedServers.chosen().startPostgres(USER, PASSWORD);
    }
    return server;
  }

  /** The JDBC URL, password included, of an empty schema that no other test uses. */
  public static String newUrl() {
    String url =
        "jdbc:postgresql://%s/postgres?user=%s&password=%s".formatted(server(), USER, PASSWORD);
    String schema = "test_" + UUID.randomUUID().toString().substring(0, 8);
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE SCHEMA " + schema);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return url + "&currentSchema=" + schema;
  }
}
