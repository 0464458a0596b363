package io.keyjournal.cli.backup;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.Server;
import io.keyjournal.sink.dump.DumpImport;
import io.keyjournal.sink.store.SnapshotStore;
import java.nio.file.Path;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Make a snapshot of a file from 'memcached-tool dump'.",
    footer = "  keyjournal import cache1.dump --to backups --server cache1:11211")
public final class ImportCommand extends Action {

  @Parameters(
      paramLabel = "FILE",
      description = "The dump, which may end in .gz; - for standard input.")
  String file = "";

  @Setting("store")
  @Option(names = "--to", paramLabel = "STORE", description = SharedOptions.STORE)
  @Nullable String store;

  @Option(
      names = "--server",
      required = true,
      paramLabel = "HOST:PORT",
      description = "The server that a restore will put the items on.")
  String server = "";

  @Mixin ConfigOptions config = new ConfigOptions();

  @Override
  protected Exit run(Terminal terminal) {
    Config settings = config.load(terminal);
    DumpImport.Request request =
        new DumpImport.Request(
            Path.of(file.equals("-") ? "/dev/stdin" : file), settings.pool(), Server.parse(server));
    try (SnapshotStore target = config.openStore(settings)) {
      DumpImport.Result result =
          terminal.withProgress(
              progress -> new DumpImport(target, Clock.systemUTC()).run(request, progress));
      terminal.result(
          result,
          () ->
              terminal.line(
                  "Snapshot %s: %s (%s expired), %s"
                      .formatted(
                          result.id(),
                          Humanize.count(result.items(), "item"),
                          Humanize.count(result.expired()),
                          Humanize.bytes(result.bytes()))));
      return Exit.COMPLETE;
    }
  }
}
