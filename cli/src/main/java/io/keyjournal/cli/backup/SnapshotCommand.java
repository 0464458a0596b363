package io.keyjournal.cli.backup;

import io.keyjournal.api.SnapshotRequest;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.FilterOptions;
import io.keyjournal.cli.command.FromOption;
import io.keyjournal.cli.command.KafkaOption;
import io.keyjournal.cli.command.RateOption;
import io.keyjournal.cli.command.ServersOption;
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
  @Mixin ServersOption servers = new ServersOption();

  @Option(names = "--to", paramLabel = "STORE", description = FromOption.STORE)
  @Nullable String store;

  @Mixin KafkaOption kafka = new KafkaOption();
  @Mixin FilterOptions keys = new FilterOptions();

  @Option(names = "--incremental", description = "Store only what changed since the last one.")
  boolean incremental;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "A name of your own. If that snapshot exists, it is the result.")
  @Nullable String id;

  @Mixin WritersOption writers = new WritersOption();
  @Mixin RateOption rate = new RateOption();

  @Override
  protected Exit run(Terminal terminal) {
    SnapshotRequest request =
        new SnapshotRequest(keys.match(), keys.exclude(), incremental, rate.perSecond());
    Place place =
        new Place(
            writers.addTo(kafka.addTo(servers.flags().with("store", store))),
            servers.isGiven()
                || store != null
                || kafka.isGiven()
                || writers.isGiven()
                || id != null,
            "--to");
    return runJob(
        terminal,
        place,
        request,
        (backups, progress) ->
            backups.snapshot(
                request, Optional.ofNullable(id).map(SnapshotId::new), Optional.empty(), progress));
  }
}
