package io.keyjournal.cli.command;

import io.keyjournal.config.Config;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.sink.Backups;
import io.keyjournal.sink.store.SnapshotStore;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --from}, and the store that a configuration names. */
public final class FromOption {
  public static final String STORE = "A directory, s3://BUCKET/PREFIX or a JDBC URL.";

  @Option(names = "--from", paramLabel = "STORE", description = STORE)
  @Nullable String store;

  public boolean isGiven() {
    return store != null;
  }

  public Flags addTo(Flags flags) {
    return flags.with("store", store);
  }

  /** The option is the one to suggest if the configuration has no store. */
  public static SnapshotStore open(Config config, String option) {
    return Backups.openStore(config)
        .orElseThrow(() -> new BadInputException("no store is named: give " + option + " STORE"));
  }
}
