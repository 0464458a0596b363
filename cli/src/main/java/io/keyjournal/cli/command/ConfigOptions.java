package io.keyjournal.cli.command;

import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a pool and its configuration. */
public final class ConfigOptions {
  @Option(
      order = 2,
      names = "--pool",
      paramLabel = "NAME",
      description = "The pool (default: default).")
  @Nullable String pool;

  @Option(
      order = 2,
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML file of settings.")
  @Nullable Path file;

  @Option(
      order = 2,
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "Any setting of that file, such as memcached.tls.ca-file=ca.pem.")
  List<String> settings = new ArrayList<>();

  public Config load(Terminal terminal, Flags flags) {
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      if (parts.length < 2) {
        throw new BadInputException("--set takes NAME=VALUE");
      }
      flags.addText(parts[0], parts[1]);
    }
    return Config.load(
        Optional.ofNullable(file), terminal.environment(), flags.with("pool", pool).list());
  }

  public Optional<String> pool() {
    return Optional.ofNullable(pool);
  }

  /** Whether a file or a setting is given, which a running service would not heed. */
  public boolean hasSettings() {
    return file != null || !settings.isEmpty();
  }
}
