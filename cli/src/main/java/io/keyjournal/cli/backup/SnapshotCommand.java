package io.keyjournal.cli.backup;

import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.SnapshotId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "snapshot",
    description = "Copy the live items of a pool to a store.",
    footer = {
      "  keyjournal snapshot --servers cache1,cache2 --to backups",
      "  keyjournal snapshot --servers cache1 --kafka kafka:9092 --to s3://acme/cache --incremental",
      "  keyjournal snapshot --url http://127.0.0.1:8711 --match 'session:*'"
    })
public final class SnapshotCommand extends StoreAction {
  @Mixin SharedOptions.Servers servers = new SharedOptions.Servers();

  @Setting("store")
  @Option(names = "--to", paramLabel = "STORE", description = SharedOptions.STORE)
  @Nullable String store;

  @Mixin SharedOptions.Kafka kafka = new SharedOptions.Kafka();
  @Mixin SharedOptions.Keys keys = new SharedOptions.Keys();

  @Option(names = "--incremental", description = "Store only what changed since the last one.")
  boolean incremental;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "A name of your own. If that snapshot exists, it is the result.")
  @Nullable String id;

  @Mixin SharedOptions.Writers writers = new SharedOptions.Writers();
  @Mixin SharedOptions.Rate rate = new SharedOptions.Rate();

  @Override
  protected Exit run(Terminal terminal) {
    SnapshotRequest request =
        new SnapshotRequest(keys.match(), keys.exclude(), incremental, rate.perSecond());

    return runJob(
        terminal,
        service.instead(terminal, config, id != null),
        request,
        (backups, progress) ->
            backups.snapshot(
                request, Optional.ofNullable(id).map(SnapshotId::new), Optional.empty(), progress));
  }
}
