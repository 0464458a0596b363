package io.keyjournal.cli.keys;

import io.keyjournal.api.BumpResult;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.cli.client.ServiceOptions;
import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.ResultText;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.index.purge.NamespaceBump;
import io.keyjournal.wire.DuplicateServers;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "namespace",
    description = "Invalidate a group of keys at once.",
    subcommands = NamespaceCommand.Bump.class,
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = "  keyjournal namespace bump shop/eu")
public final class NamespaceCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Command(
      name = "bump",
      description = "Make every item of a namespace a miss.",
      footer = {
        "  keyjournal namespace bump shop/eu",
        "  keyjournal namespace bump shop/eu --servers cache1,cache2"
      })
  static final class Bump extends Action {
    @Parameters(paramLabel = "NAME", description = "The namespace.")
    String name = "";

    @Option(
        names = "--key-prefix",
        paramLabel = "TEXT",
        description = "What the apps' key provider puts before each key.")
    String keyPrefix = "";

    @Mixin SharedOptions.Servers servers = new SharedOptions.Servers();
    @Mixin SharedOptions.Kafka kafka = new SharedOptions.Kafka();
    @Mixin ServiceOptions service = new ServiceOptions();
    @Mixin ConfigOptions config = new ConfigOptions();

    @Override
    protected Exit run(Terminal terminal) {
      Optional<ApiClient> named = service.instead(terminal, config);
      BumpResult bumped =
          config.hasSettings()
              ? here(config.load(terminal))
              : named
                  .orElseGet(() -> service.connect(terminal, config.pool()))
                  .call(
                      new ApiRequest(Route.NAMESPACE_BUMP)
                          .with("name", name)
                          .with("keyPrefix", keyPrefix),
                      BumpResult.class);
      terminal.result(
          bumped,
          () -> {
            terminal.line(headline(bumped));
            ResultText.unreachable(bumped.unreachable()).forEach(terminal::line);
          });
      return Exit.partialIf(bumped.partial());
    }

    private String headline(BumpResult bumped) {
      if (bumped.partial()) {
        return "Bumped " + name + " where servers answered: do it again once all do";
      }
      return bumped.deleted() > 0
          ? "Bumped " + name
          : "No server holds a version of " + name + ": it has no items, or needs --key-prefix";
    }

    private BumpResult here(Config settings) {
      DuplicateServers.refuse(settings.requireServers(), settings.memcached());
      return ConfigOptions.withJournal(
          settings,
          journal ->
              NamespaceBump.run(
                  settings.requireServers(), settings.memcached(), journal, name, keyPrefix));
    }
  }
}
