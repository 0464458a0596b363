package io.keyjournal.server.operations;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Loads native code ahead of its first use, and removes the unpacked file at once. Left to
 * themselves these libraries remove it at a clean exit only, so a crash loop would fill the disk.
 */
public final class NativeLibraries {
  private static final String SQLITE_DIRECTORY = "org.sqlite.tmpdir";

  private interface Loader {
    void loadThrough(String directory) throws Exception;
  }

  private NativeLibraries() {}

  public static void loadRocksDb() {
    load(
        "RocksDB",
        System.getenv("ROCKSDB_SHAREDLIB_DIR"),
        directory -> NativeLibraryLoader.getInstance().loadLibrary(directory));
  }

  public static synchronized void loadSqlite() {
    String chosen = System.getProperty(SQLITE_DIRECTORY, System.getProperty("java.io.tmpdir"));
    load(
        "SQLite",
        chosen,
        directory -> {
          System.setProperty(SQLITE_DIRECTORY, directory);
          try {
            SQLiteJDBCLoader.initialize();
          } finally {
            System.setProperty(SQLITE_DIRECTORY, chosen);
          }
        });
  }

  /** A host whose temporary directory forbids programs chooses another by the library's setting. */
  private static void load(String name, @Nullable String chosen, Loader loader) {
    Path parent = Path.of(chosen == null ? System.getProperty("java.io.tmpdir") : chosen);
    try {
      Path directory = Files.createTempDirectory(parent, "keyjournal-native");
      try {
        loader.loadThrough(directory.toString());
      } finally {
        PrivateFiles.deleteTree(directory);
      }
    } catch (Exception | LinkageError e) {
      throw new KeyJournalException(
          "cannot load %s through %s, which must have room and allow programs to run: %s"
              .formatted(name, parent, Causes.describe(e)),
          e);
    }
  }
}
