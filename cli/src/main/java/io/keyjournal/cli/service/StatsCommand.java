package io.keyjournal.cli.service;

import io.keyjournal.api.Route;
import io.keyjournal.api.Stats;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.cli.client.ServiceAction;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(
    name = "stats",
    description = "Show keys and bytes by server and prefix, TTLs, losses, lag and memory.",
    footer = {"  keyjournal stats", "  keyjournal stats --json"})
public final class StatsCommand extends ServiceAction {
  @Override
  protected Exit run(Terminal terminal, ApiClient service) {
    Stats stats = service.call(new ApiRequest(Route.STATS), Stats.class);
    terminal.result(stats, () -> new StatsReport(terminal, stats).print());
    return Exit.partialIf(stats.partial());
  }
}
