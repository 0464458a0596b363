package io.keyjournal.cli.backup;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.sink.dump.DumpExport;
import io.keyjournal.sink.store.SnapshotStore;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Write a snapshot, as it was taken, in the text of 'memcached-tool dump'.",
    footer = {
      "  keyjournal export --from backups --server cache1 --output cache1.dump",
      "  keyjournal export --from backups --match 'cfg:*' > cfg.dump"
    })
public final class ExportCommand extends Action {

  @Mixin SharedOptions.From from = new SharedOptions.From();
  @Mixin SharedOptions.Selection selection = new SharedOptions.Selection();
  @Mixin SharedOptions.Keys keys = new SharedOptions.Keys();

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Write here, not to standard output.")
  @Nullable Path output;

  @Mixin ConfigOptions config = new ConfigOptions();

  @Override
  protected Exit run(Terminal terminal) {
    if (output == null && terminal.speaksJson()) {
      throw new BadInputException("--json needs --output, as the dump would go to standard output");
    }
    Config settings = config.load(terminal);
    DumpExport.Request request =
        new DumpExport.Request(selection.in(settings.pool()), keys.filter());
    try (SnapshotStore store = config.openStore(settings)) {
      Function<OutputStream, DumpExport.Result> export =
          out ->
              terminal.withProgress(
                  progress -> DumpExport.run(store, request, out, Clock.systemUTC(), progress));
      return report(
          terminal, output == null ? export.apply(terminal.rawOutput()) : toFile(output, export));
    }
  }

  /** The file is private, and appears only when it is whole. */
  private static DumpExport.Result toFile(
      Path file, Function<OutputStream, DumpExport.Result> export) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new BadInputException(
          file + " is not a file; without --output, the dump goes to standard output");
    }
    try {
      Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".export", null);
      try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
        DumpExport.Result result = export.apply(out);
        out.getFD().sync();
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        return result;
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw new KeyJournalException("cannot write " + file + ": " + Causes.describe(e), e);
    }
  }

  private static Exit report(Terminal terminal, DumpExport.Result result) {

    terminal.result(
        result,
        () -> {
          terminal.remark(
              "Exported %s%s; %s expired, %s rejected"
                  .formatted(
                      Humanize.count(result.items(), "item"),
                      result.partial() ? " (partial)" : "",
                      Humanize.count(result.expired()),
                      Humanize.count(result.rejected())));
          result
              .rejectedKeys()
              .forEach(key -> terminal.remark("A dump cannot hold the key " + key.toKey()));
        });
    return Exit.partialIf(result.partial());
  }
}
