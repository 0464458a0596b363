package io.keyjournal.cli.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TestPostgres;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** What release 0.1.0 stored. The README beside the samples says what they hold. */
final class Samples {
  static final Path FOLDER = Path.of("src/test/resources/releases/0.1.0");

  // Servers' names are part of what is stored. These are the same in every checkout, and yet name
  // sockets of its own.
  static final String SERVER_A = "/proc/self/cwd/target/cache-a.sock";
  static final String SERVER_B = "/proc/self/cwd/target/cache-b.sock";

  private Samples() {}

  /** Copies a folder of the archive to a new one, and returns that. */
  static Path unpack(String folder, Path target) throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(FOLDER.resolve("stored.zip"));
        Stream<Path> files = Files.walk(archive.getPath(folder))) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(archive.getPath(folder).relativize(file).toString()));
      }
    }
    return target;
  }

  /** The JDBC URL of a new copy of the PostgreSQL database, which has a store and a vault. */
  static String loadPostgres() throws IOException, SQLException {
    String url = TestPostgres.newUrl();
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(Files.readString(FOLDER.resolve("postgresql.sql"), UTF_8));
    }
    return url;
  }

  static LocalMemcached start(String server) {
    return LocalMemcached.startAt(Server.parse(server));
  }

  /** What a server holds under each of the keys. */
  static JsonNode items(String server, List<String> keys) {
    ObjectNode items = JsonNodeFactory.instance.objectNode();
    try (TextClient client = new TextClient(Server.parse(server))) {
      for (String key : keys) {
        items.put(key, client.get(key).map(Samples::describe).orElse("missing"));
      }
    }
    return items;
  }

  private static String describe(TextClient.Item item) {
    return "flags %d, %s, base64 %s"
        .formatted(
            item.flags(),
            item.ttl() < 0 ? "never expires" : "expires",
            Base64.getEncoder().encodeToString(item.value()));
  }
}
