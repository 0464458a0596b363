package io.keyjournal.cli.backup;

import io.keyjournal.api.JobRequest;
import io.keyjournal.api.JobResult;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.cli.client.JobFollower;
import io.keyjournal.cli.client.ServiceOptions;
import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.ResultText;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.sink.Backups;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import picocli.CommandLine.Mixin;

/** A command on a store, run by this process or, with {@code --url}, as a job of a service. */
abstract class StoreAction extends Action {
  @Mixin ConfigOptions config = new ConfigOptions();
  @Mixin ServiceOptions service = new ServiceOptions();

  /** Runs the request on the service, if there is one, and else here. */
  Exit runJob(
      Terminal terminal,
      Optional<ApiClient> remote,
      JobRequest request,
      BiFunction<Backups, Progress, JobResult> here) {

    return ResultText.print(
        terminal,
        terminal.withProgress(
            progress ->
                remote.isPresent()
                    ? new JobFollower(remote.get(), progress).run(request, JobResult.class)
                    : withBackups(terminal, backups -> here.apply(backups, progress))));
  }

  <T> T withBackups(Terminal terminal, Function<Backups, T> work) {
    Config settings = config.load(terminal);

    return ConfigOptions.withJournal(
        settings,
        journal -> {
          try (Backups backups =
              new Backups(
                  settings,
                  journal,
                  config.openStore(settings, "--url URL to use a service's, or "))) {
            return work.apply(backups);
          }
        });
  }
}
