package io.keyjournal.cli.backup;

import io.keyjournal.api.VerifyRequest;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.SnapshotId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Check every byte of a store's snapshots.",
    footer = "  keyjournal verify --from backups")
public final class VerifyCommand extends StoreAction {
  @Mixin SharedOptions.From from = new SharedOptions.From();

  @Option(names = "--snapshot", paramLabel = "ID", description = "Only this snapshot.")
  @Nullable String snapshot;

  @Override
  protected Exit run(Terminal terminal) {
    VerifyRequest request = new VerifyRequest(snapshot == null ? null : new SnapshotId(snapshot));

    return runJob(
        terminal,
        service.instead(terminal, config),
        request,
        (backups, progress) -> backups.verify(request, progress));
  }
}
