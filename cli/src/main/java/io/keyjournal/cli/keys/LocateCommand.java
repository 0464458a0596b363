package io.keyjournal.cli.keys;

import io.keyjournal.api.Location;
import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.cli.client.ServiceOptions;
import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.ResultText;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Humanize;
import io.keyjournal.cli.terminal.Table;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.Key;
import io.keyjournal.sink.lookup.Locate;
import io.keyjournal.wire.DuplicateServers;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "locate",
    description = "Ask every server for a key, without touching its LRU.",
    footer = "  keyjournal locate session:42 --servers cache1,cache2")
public final class LocateCommand extends Action {
  @Mixin SharedOptions.OneKey argument = new SharedOptions.OneKey();
  @Mixin SharedOptions.Servers servers = new SharedOptions.Servers();
  @Mixin ServiceOptions service = new ServiceOptions();
  @Mixin ConfigOptions config = new ConfigOptions();

  @Override
  protected Exit run(Terminal terminal) {
    Key key = argument.key();
    Location location =
        service
            .instead(terminal, config)
            .map(
                remote ->
                    remote.call(new ApiRequest(Route.LOCATE).with("key", key), Location.class))
            .orElseGet(() -> locate(key, config.load(terminal)));
    terminal.result(location, () -> print(terminal, location));
    return Exit.partialIf(location.partial());
  }

  private static Location locate(Key key, Config settings) {
    DuplicateServers.refuse(settings.requireServers(), settings.memcached());
    return Locate.run(key, settings.servers(), settings.memcached());
  }

  private static void print(Terminal terminal, Location location) {
    Table table = new Table("SERVER", "SIZE>", "FLAGS>", "EXPIRES");
    for (Location.Copy copy : location.found()) {
      table.row(
          copy.server(),
          copy.size(),
          Long.toString(copy.flags()),
          Humanize.expiry(copy.expiresAt()));
    }
    if (location.found().isEmpty()) {
      terminal.line(location.partial() ? "No server that answered holds it" : "No server holds it");
    } else {
      terminal.table(table);
    }
    ResultText.unreachable(location.unreachable()).forEach(terminal::line);
  }
}
