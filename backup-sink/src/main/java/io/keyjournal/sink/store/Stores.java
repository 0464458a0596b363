package io.keyjournal.sink.store;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.database.JdbcUrl;
import io.keyjournal.sink.store.file.DirectoryBlobs;
import io.keyjournal.sink.store.file.FileSnapshotStore;
import io.keyjournal.sink.store.s3.S3Address;
import io.keyjournal.sink.store.s3.S3Blobs;
import io.keyjournal.sink.store.sql.SqlSnapshotStore;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Locale;
import java.util.regex.Pattern;

/** Opens a STORE by its text: a directory, {@code s3://bucket/prefix} or a JDBC URL. */
public final class Stores {
  /** Taken for a directory, a mistyped URL would send backups elsewhere, and show its password. */
  private static final Pattern LIKE_URL =
      Pattern.compile("^[A-Za-z][A-Za-z0-9+.-]*:|://|(?i:password=)");

  private Stores() {}

  /**
   * Checks the text and reaches nothing yet, so it also serves to validate a setting. Show {@link
   * SnapshotStore#location}, never the text, which may hold a password.
   */
  public static SnapshotStore open(String text) {
    String store = text.strip();
    String lower = store.toLowerCase(Locale.ROOT);
    if (lower.startsWith("s3://")) {
      return new FileSnapshotStore(S3Blobs.at(S3Address.parse(store), Clock.systemUTC()));
    }
    if (lower.startsWith("jdbc:")) {
      return new SqlSnapshotStore(JdbcUrl.parse(store), Clock.systemUTC());
    }
    if (store.isEmpty() || LIKE_URL.matcher(store).find()) {
      throw new BadInputException(
          "the store is of an unknown kind: write a directory (as ./NAME if it has a colon),"
              + " s3://BUCKET/PREFIX, jdbc:sqlite:FILE or jdbc:postgresql://HOST/DATABASE");
    }
    return new FileSnapshotStore(new DirectoryBlobs(directory(store)));
  }

  private static Path directory(String text) {
    try {
      // No shell expands a tilde after --to= or in a configuration file.
      return text.startsWith("~/")
          ? Path.of(System.getProperty("user.home"), text.substring(2))
          : Path.of(text);
    } catch (InvalidPathException e) {
      throw new BadInputException("the store is not a valid path: " + e.getReason(), e);
    }
  }
}
