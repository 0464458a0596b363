package io.keyjournal.cli.command;

import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.SnapshotId;
import io.keyjournal.sink.restore.SnapshotSelection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of a store to read. */
public final class SelectionOptions {
  @Option(
      names = "--snapshot",
      paramLabel = "ID",
      description = "This snapshot, not each server's latest good one.")
  @Nullable String snapshot;

  @Option(names = "--server", paramLabel = "NAME", description = "Only this server's items.")
  @Nullable String server;

  public boolean isGiven() {
    return snapshot != null || server != null;
  }

  public SnapshotSelection in(Pool pool) {
    return new SnapshotSelection(
        pool,
        Optional.ofNullable(snapshot).map(SnapshotId::new),
        Optional.ofNullable(server).map(Server::parse));
  }
}
