package io.keyjournal.server;

import io.keyjournal.api.Role;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One role's private directory, locked against a second process for as long as it is open. */
final class DataDirectory implements AutoCloseable {
  /** Closing any channel to a file drops the process's lock on it, so none may try a second. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  DataDirectory(Path data, Role role) {
    Path directory = PrivateFiles.directory(data.resolve(role.toString()));
    try {
      path = directory.toRealPath();
      if (!HELD.add(path)) {
        throw inUse(data);
      }
      lock = openLock(path);
      if (lock.tryLock() == null) {
        close();
        throw inUse(data);
      }
    } catch (IOException e) {
      throw new KeyJournalException("cannot use " + data + ": " + Causes.describe(e), e);
    }
  }

  private static FileChannel openLock(Path directory) throws IOException {
    try {
      return FileChannel.open(
          directory.resolve("lock"),
          Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
          PrivateFiles.FILE);
    } catch (IOException e) {
      HELD.remove(directory);
      throw e;
    }
  }

  private static KeyJournalException inUse(Path data) {
    return new KeyJournalException(
        "another keyjournal is using " + data + ": stop it, or give this one its own --data");
  }

  Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    lock.close();
    HELD.remove(path);
  }
}
