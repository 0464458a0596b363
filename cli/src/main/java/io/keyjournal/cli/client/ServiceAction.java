package io.keyjournal.cli.client;

import io.keyjournal.api.client.ApiClient;
import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that only a running service can answer. */
public abstract class ServiceAction extends Action {
  @Mixin ServiceOptions service = new ServiceOptions();

  @Option(
      order = 2,
      names = "--pool",
      paramLabel = "NAME",
      description = "Refuse a service of another pool.")
  @Nullable String pool;

  @Override
  protected final Exit run(Terminal terminal) {
    return run(terminal, service.connect(terminal, Optional.ofNullable(pool)));
  }

  protected abstract Exit run(Terminal terminal, ApiClient service);
}
