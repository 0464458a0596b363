package io.keyjournal.core;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Loads native code ahead of its first use, and removes the unpacked file at once. Left to
 * themselves these libraries remove it at a clean exit only, so a crash loop would fill the disk.
 */
public final class NativeLibrary {

  /** Unpacks a library into a directory, and loads it from there. */
  public interface Loader {
    void loadThrough(String directory) throws Exception;
  }

  private NativeLibrary() {}

  /** A host whose temporary directory forbids programs chooses another by the library's setting. */
  public static void load(String name, @Nullable String chosen, Loader loader) {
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
