package io.keyjournal.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.server.DataDisk;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's log. Kafka, RocksDB and SQLite each meet a full disk with stack traces of their own, and
 * Kafka then halts the process. While it is full, one line stands for them all.
 */
final class FullDiskLog extends PrintStream {
  /** A part that fails removes what it had written, and its neighbours fail a moment later. */
  private static final Duration AFTERMATH = Duration.ofSeconds(5);

  private final BooleanSupplier isFull;
  private final String message;
  private final InstantSource clock;
  private Instant fullUntil = Instant.MIN;

  FullDiskLog(PrintStream log, DataDisk disk) {
    this(log, disk::isFull, disk.fullMessage(), InstantSource.system());
  }

  FullDiskLog(PrintStream log, BooleanSupplier isFull, String message, InstantSource clock) {
    super(log, true, UTF_8);
    this.isFull = isFull;
    this.message = message;
    this.clock = clock;
  }

  @Override
  public void println(@Nullable Object line) {
    println(String.valueOf(line));
  }

  @Override
  public synchronized void println(@Nullable String line) {
    Instant now = clock.instant();
    if (isFull.getAsBoolean()) {
      if (now.isAfter(fullUntil)) {
        super.println("keyjournal: " + message);
      }
      fullUntil = now.plus(AFTERMATH);
    }
    // The audit log goes on.
    if (now.isAfter(fullUntil) || (line != null && line.matches("\\S+ INFO .*"))) {
      super.println(line);
    }
  }
}
