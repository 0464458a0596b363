package io.keyjournal.cli.backup;

import io.keyjournal.api.JobRequest;
import io.keyjournal.api.JobResult;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.cli.client.JobWatch;
import io.keyjournal.cli.client.ServiceOptions;
import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.Flags;
import io.keyjournal.cli.command.FromOption;
import io.keyjournal.cli.command.KafkaOption;
import io.keyjournal.cli.command.Reports;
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

  /**
   * Where the command line says to work.
   *
   * @param given whether it names servers, a store or Kafka
   * @param storeOption the option that names the store
   */
  record Place(Flags flags, boolean given, String storeOption) {}

  Exit runJob(
      Terminal terminal,
      Place place,
      JobRequest request,
      BiFunction<Backups, Progress, JobResult> here) {
    Optional<ApiClient> remote = service.instead(terminal, config, place.given());
    return Reports.print(
        terminal,
        terminal.withProgress(
            progress ->
                remote.isPresent()
                    ? new JobWatch(remote.get(), progress).run(request, JobResult.class)
                    : withBackups(terminal, place, backups -> here.apply(backups, progress))));
  }

  <T> T withBackups(Terminal terminal, Place place, Function<Backups, T> work) {
    Config settings = config.load(terminal, place.flags());
    String advice = "--url URL to use a service's, or " + place.storeOption();
    return KafkaOption.withJournal(
        settings,
        journal -> {
          try (Backups backups =
              new Backups(settings, journal, FromOption.open(settings, advice))) {
            return work.apply(backups);
          }
        });
  }
}
