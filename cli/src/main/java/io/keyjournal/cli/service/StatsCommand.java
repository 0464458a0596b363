package io.keyjournal.cli.service;

import io.keyjournal.api.Stats;
import io.keyjournal.cli.client.ServiceAction;
import io.keyjournal.cli.client.ServiceClient;
import io.keyjournal.cli.client.Target;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.server.http.Route;
import picocli.CommandLine.Command;

@Command(
    name = "stats",
    description = "Show keys and bytes by server and prefix, TTLs, losses, lag and memory.",
    footer = {"  keyjournal stats", "  keyjournal stats --json"})
public final class StatsCommand extends ServiceAction {
  @Override
  protected Exit run(Terminal terminal, ServiceClient service) {
    Stats stats = service.get(new Target(Route.STATS), Stats.class);
    terminal.result(stats, () -> new StatsReport(terminal, stats).print());
    return Exit.partialIf(stats.partial());
  }
}
