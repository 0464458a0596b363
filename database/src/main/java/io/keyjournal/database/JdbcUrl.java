package io.keyjournal.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.operation.BadInputException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Where a database is. Its parameters, and so its password, are kept apart from the address, which
 * is all that messages, logs and the driver's own complaints get to see.
 */
public sealed interface JdbcUrl {
  /** The messages never quote the text, since a password may be anywhere in a wrong one. */
  static JdbcUrl parse(String text) {
    String url = text.strip();
    if (url.startsWith(Sqlite.SCHEME)) {
      return Sqlite.parse(url.substring(Sqlite.SCHEME.length()));
    }
    if (url.startsWith("jdbc:postgresql:")) {
      return Postgres.parse(url);
    }
    throw new BadInputException(
        "the database URL is of an unknown kind: write jdbc:sqlite:FILE or " + Postgres.FORM);
  }

  /** A SQLite file. */
  record Sqlite(Path file) implements JdbcUrl {
    private static final String SCHEME = "jdbc:sqlite:";

    public Sqlite {
      file = file.toAbsolutePath().normalize();
    }

    private static Sqlite parse(String rest) {
      String path = rest.replaceFirst("^file:", "");
      if (path.isEmpty() || path.startsWith(":") || path.contains("?") || path.contains("\0")) {
        throw new BadInputException("a SQLite URL is jdbc:sqlite:FILE, with no parameters");
      }
      // No shell expands a tilde in the middle of a word.
      return new Sqlite(
          path.startsWith("~/")
              ? Path.of(System.getProperty("user.home"), path.substring(2))
              : Path.of(path));
    }

    @Override
    public String toString() {
      return SCHEME + file;
    }
  }

  /** A PostgreSQL database. The address is the URL up to its {@code ?}. */
  record Postgres(String address, Map<String, String> parameters) implements JdbcUrl {
    private static final String FORM =
        "jdbc:postgresql://HOST:PORT/DATABASE?user=NAME&password=SECRET";
    private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
    private static final Pattern ADDRESS =
        Pattern.compile(
            "jdbc:postgresql:(?://(?:" + HOST + "(?:," + HOST + "){0,31})?/)?[\\p{L}\\w.%$+-]*");

    public Postgres {
      parameters = Map.copyOf(parameters);
    }

    private static Postgres parse(String url) {
      String[] halves = url.split("\\?", 2);
      if (!ADDRESS.matcher(halves[0]).matches()) {
        throw malformed("");
      }
      Map<String, String> parameters = new HashMap<>();
      for (String pair : halves.length == 1 ? new String[0] : halves[1].split("&", -1)) {
        String[] parts = pair.split("=", 2);
        String value = parts.length == 1 ? "" : decode(parts[1]);
        // The server would quote such a user's name, password and all, in its refusal.
        if (!parts[0].endsWith("password")
            && value.toLowerCase(Locale.ROOT).contains("password=")) {
          throw malformed(", with & between the parameters");
        }
        parameters.put(parts[0], value);
      }
      return new Postgres(halves[0], parameters);
    }

    private static String decode(String value) {
      try {
        return URLDecoder.decode(value, UTF_8);
      } catch (IllegalArgumentException quotesTheValue) {
        throw malformed(", with %25 for a % in a parameter");
      }
    }

    private static BadInputException malformed(String advice) {
      return new BadInputException("the PostgreSQL URL is malformed: write " + FORM + advice);
    }

    @Override
    public String toString() {
      String schema = parameters.get("currentSchema");
      return schema == null ? address : address + "?currentSchema=" + schema;
    }
  }
}
