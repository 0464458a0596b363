package io.keyjournal.cli.service;

import io.keyjournal.api.Role;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.server.ServiceNode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Run one role on an existing Kafka.",
    footer = {
      "  keyjournal serve --role index --kafka kafka:9092 --servers cache1,cache2",
      "  keyjournal serve --role sink --config keyjournal.yaml"
    })
public final class ServeCommand extends NodeAction {
  @Option(names = "--role", required = true, paramLabel = "ROLE", description = "index or sink.")
  String role = "";

  @Override
  protected Exit run(Terminal terminal) {
    Role chosen =
        switch (role) {
          case "index" -> Role.INDEX;
          case "sink" -> Role.SINK;
          default -> throw new BadInputException("--role is index or sink, not '" + role + "'");
        };
    return serve(terminal, settings -> ServiceNode.serve(settings, chosen));
  }
}
