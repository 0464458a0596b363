package io.keyjournal.cli.command;

import io.keyjournal.config.Config;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --kafka}. */
public final class KafkaOption {
  @Option(
      names = "--kafka",
      paramLabel = "LIST",
      description = "The brokers that hold the journal.")
  @Nullable String brokers;

  public boolean isGiven() {
    return brokers != null;
  }

  public Flags addTo(Flags flags) {
    return flags.with("kafka.brokers", brokers);
  }

  /** Does the work with the configured journal, if there is one. */
  public static <T> T withJournal(Config config, Function<Optional<Journal>, T> work) {
    Optional<JournalConfig> where = config.journal();
    if (where.isEmpty()) {
      return work.apply(Optional.empty());
    }
    try (Journal journal = new Journal(where.get())) {
      return work.apply(Optional.of(journal));
    }
  }
}
