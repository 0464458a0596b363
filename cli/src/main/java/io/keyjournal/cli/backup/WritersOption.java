package io.keyjournal.cli.backup;

import io.keyjournal.cli.command.Flags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --writers}. */
final class WritersOption {
  @Option(
      names = "--writers",
      paramLabel = "KIND",
      description = "journaled if every app uses the library, else mixed (default).")
  @Nullable String kind;

  boolean isGiven() {
    return kind != null;
  }

  Flags addTo(Flags flags) {
    return flags.with("writers", kind);
  }
}
