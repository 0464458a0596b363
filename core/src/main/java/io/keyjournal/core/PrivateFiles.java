package io.keyjournal.core;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Stream;

/** Files that only their owner can read, since key names and values are secrets. */
public final class PrivateFiles {
  /** Pass this when creating a file. */
  public static final FileAttribute<Set<PosixFilePermission>> FILE = permissions("rw-------");

  private PrivateFiles() {}

  private static FileAttribute<Set<PosixFilePermission>> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }

  /** Creates the directory and any missing parents, closed to other users. */
  public static Path directory(Path path) {
    try {
      return Files.isDirectory(path)
          ? path
          : Files.createDirectories(path, permissions("rwx------"));
    } catch (IOException e) {
      throw new KeyJournalException("cannot create " + path + ": " + Causes.describe(e), e);
    }
  }

  /** Removes a directory with all that it holds, if it exists. Links are not followed. */
  public static void deleteTree(Path root) {
    if (Files.notExists(root)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      throw new KeyJournalException("cannot remove " + root + ": " + Causes.describe(e), e);
    }
  }
}
