package io.keyjournal.cli.backup;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.RetentionPolicy;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.sink.retention.Retention;
import io.keyjournal.sink.store.SnapshotStore;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "prune",
    description = "Remove old snapshots, but no part of a chain and never the last good one.",
    footer = "  keyjournal prune --from backups --keep-last 7 --keep-for 30d --dry-run")
public final class PruneCommand extends Action {

  @Mixin SharedOptions.From from = new SharedOptions.From();

  @Setting("retention.keep-last")
  @Option(
      names = "--keep-last",
      paramLabel = "N",
      description = "Keep each server's N latest good snapshots.")
  @Nullable Integer keepLast;

  @Setting("retention.keep-for")
  @Option(
      names = "--keep-for",
      paramLabel = "TIME",
      description = "Keep all up to this age, such as 30d.")
  @Nullable String keepFor;

  @Option(names = "--dry-run", description = "List, and remove nothing.")
  boolean dryRun;

  @Mixin ConfigOptions config = new ConfigOptions();

  @Override
  protected Exit run(Terminal terminal) {

    Config settings = config.load(terminal);
    RetentionPolicy policy =
        settings
            .store()
            .retention()
            .orElseThrow(
                () -> new BadInputException("say what to keep: --keep-last or --keep-for"));
    Retention.Request request = new Retention.Request(settings.pool(), policy, dryRun);
    try (SnapshotStore store = config.openStore(settings)) {
      Retention.Result pruned =
          terminal.withProgress(
              progress -> new Retention(store, Clock.systemUTC()).run(request, progress));

      terminal.result(pruned, () -> print(terminal, pruned));
      return Exit.partialIf(!pruned.damaged().isEmpty());
    }
  }

  private static void print(Terminal terminal, Retention.Result pruned) {
    pruned
        .removed()
        .forEach(id -> terminal.line((pruned.dryRun() ? "Would remove " : "Removed ") + id));
    pruned.damaged().forEach(id -> terminal.line(id + " is DAMAGED, and does not count as good"));
    terminal.line("Kept " + Humanize.count(pruned.kept(), "snapshot"));
  }
}
