package io.keyjournal.sink.store.file;

import com.github.luben.zstd.util.Native;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;

/** zstd's native code, which is unpacked into the temporary directory at first use. */
final class ZstdLibrary {
  private ZstdLibrary() {}

  /** Call it before any zstd class, since one that fails to initialise stays broken. */
  static void load() {
    try {
      Native.load();
    } catch (LinkageError e) {
      throw new KeyJournalException(
          "cannot load zstd through %s, which must have room and allow programs to run: %s"
              .formatted(System.getProperty("java.io.tmpdir"), Causes.describe(e)),
          e);
    }
  }
}
