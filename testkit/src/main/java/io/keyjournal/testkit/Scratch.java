package io.keyjournal.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Temporary directories for fixtures that outlive one test. */
public final class Scratch {
  private Scratch() {}

  /** A new private directory, which the caller removes. */
  public static Path directory(String purpose) {
    try {
      return Files.createTempDirectory("keyjournal-" + purpose);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
