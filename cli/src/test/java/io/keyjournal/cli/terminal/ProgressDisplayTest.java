package io.keyjournal.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressDisplayTest {
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @Test
  void drawsABarInATerminalAndClearsIt() {
    try (ProgressDisplay display = new ProgressDisplay(new PrintStream(err, true, UTF_8), true)) {
      display.phase("reading", 200);
      display.advance(100);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> err.toString(UTF_8).contains("reading  50%"));
    }
    assertThat(err.toString(UTF_8)).endsWith(" \r").doesNotContain("\n");
  }
}
