package io.keyjournal.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class FullDiskLogTest {
  private boolean full;
  private Instant now = Instant.EPOCH;

  @Test
  void oneLineStandsForEveryFailureWhileTheDiskIsFull() {
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    PrintStream log =
        new FullDiskLog(new PrintStream(written, true, UTF_8), () -> full, "it is full", () -> now);

    log.println("before");
    full = true;
    new IOException("No space left on device").printStackTrace(log);
    log.println("12:00 INFO audit - a purge");
    full = false;
    log.println("12:00 ERROR the same failure, in another part");
    now = now.plusSeconds(6);
    log.println("after");

    assertThat(written.toString(UTF_8).lines())
        .containsExactly("before", "keyjournal: it is full", "12:00 INFO audit - a purge", "after");
  }
}
