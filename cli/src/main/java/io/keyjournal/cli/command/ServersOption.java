package io.keyjournal.cli.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --servers}. */
public final class ServersOption {
  @Option(
      names = "--servers",
      paramLabel = "LIST",
      description = "The memcached servers: HOST:PORT,HOST:PORT or @FILE.")
  @Nullable String list;

  public boolean isGiven() {
    return list != null;
  }

  public Flags flags() {
    return list != null && list.startsWith("@")
        ? new Flags().with("servers-file", list.substring(1))
        : new Flags().with("servers", list);
  }
}
