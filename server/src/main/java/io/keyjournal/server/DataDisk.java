package io.keyjournal.server;

import io.keyjournal.core.operation.KeyJournalException;
import java.io.File;
import java.nio.file.Path;

/** The room on the disk that holds a node's data. */
public record DataDisk(Path data) {
  private static final long ROOM_TO_START = 8 << 20;

  /** A file system keeps its last few blocks to itself. */
  private static final long ROOM_TO_WRITE = 1 << 20;

  long freeBytes() {
    return data.toFile().getUsableSpace();
  }

  public boolean isFull() {
    return hasUnder(ROOM_TO_WRITE);
  }

  /** A directory that is missing, or on a file system that gives no figures, has a size of 0. */
  private boolean hasUnder(long bytes) {
    File directory = data.toFile();
    return directory.getUsableSpace() < bytes && directory.getTotalSpace() > 0;
  }

  void requireRoom() {
    if (hasUnder(ROOM_TO_START)) {
      throw new KeyJournalException(fullMessage());
    }
  }

  public String fullMessage() {
    return "the disk of " + data + " is full: make room, or move it and give --data";
  }
}
