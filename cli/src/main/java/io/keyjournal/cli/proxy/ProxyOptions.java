package io.keyjournal.cli.proxy;

import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.wire.placement.Locator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a proxy, whether it runs alone or inside {@code up}. */
public final class ProxyOptions {
  @Setting("proxy.locator")
  @Option(
      names = "--locator",
      paramLabel = "NAME",
      description =
          "How an address for the whole pool spreads keys (default: the one that fits them): "
              + Locator.NAMES
              + ".")
  @Nullable String locator;

  @Setting("proxy.fail-open")
  @Option(
      names = "--fail-open",
      description = "Let guarded calls go on while Kafka or the vault is down, and risk logouts.")
  boolean failOpen;
}
