package io.keyjournal.cli.service;

import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.server.ServiceNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "up",
    description = "Run Kafka, the index, the sink and the console in one process.",
    footer = {
      "  keyjournal up --servers 127.0.0.1:11211",
      "  keyjournal up --servers cache1,cache2 --store backups --guard 'session:*'"
    })
public final class UpCommand extends NodeAction {
  @Setting("kafka.port")
  @Option(
      names = "--kafka-port",
      paramLabel = "PORT",
      description = "For the embedded broker (default: 9711).")
  @Nullable Integer kafkaPort;

  @Override
  protected Exit run(Terminal terminal) {
    return serve(terminal, ServiceNode::up);
  }
}
