package io.keyjournal.cli.service;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.proxy.ProxyReport;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.proxy.ProxyServer;
import io.keyjournal.server.DataDisk;
import io.keyjournal.server.ServiceNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a service until it is told to stop. */
abstract class NodeAction extends Action {
  record Ready(String url, String kafka, String pool) {}

  @Mixin SharedOptions.Servers servers = new SharedOptions.Servers();
  @Mixin SharedOptions.Kafka kafka = new SharedOptions.Kafka();

  @Setting("data")
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where the service keeps its files (default: keyjournal-data).")
  @Nullable String data;

  @Setting("http.host")
  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "Where to listen (default: 127.0.0.1). Any other needs tokens.")
  @Nullable String host;

  @Setting("http.port")
  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "For the API and the console (default: 8711).")
  @Nullable Integer port;

  @Setting("store")
  @Option(
      names = "--store",
      paramLabel = "STORE",
      description = "For snapshots. " + SharedOptions.STORE)
  @Nullable String store;

  @Setting("guard.match")
  @Option(
      names = "--guard",
      paramLabel = "GLOB",
      description = "Keep these keys' values in the vault. May repeat.")
  List<String> guard = new ArrayList<>();

  @Mixin ConfigOptions config = new ConfigOptions();

  Exit serve(Terminal terminal, Function<Config, ServiceNode> starter) {
    Config settings = config.load(terminal);
    System.setErr(new FullDiskLog(System.err, new DataDisk(settings.data())));
    // A signal may come before there is a service to close.
    CompletableFuture<ServiceNode> started = new CompletableFuture<>();
    // The proxy stops first, since its last events and repairs need the service.
    CompletableFuture<ProxyServer> proxy = new CompletableFuture<>();
    terminal.onStop(
        () -> {
          if (proxy.isDone()) {
            proxy.join().close();
          }
          started.join().close();
        });
    try (ServiceNode service = starter.apply(settings)) {
      started.complete(service);
      service.awaitReady();
      try (ProxyServer running = startProxy(settings, service).orElse(null)) {
        if (running != null) {
          proxy.complete(running);
        }
        announce(terminal, settings, service, Optional.ofNullable(running));
        service.awaitStop();
      }
    } catch (CancelledException stoppedEarly) {
      terminal.remark("Stopped before it was ready");
    }
    return Exit.COMPLETE;
  }

  Optional<ProxyServer> startProxy(Config settings, ServiceNode service) {
    return Optional.empty();
  }

  private static void announce(
      Terminal terminal, Config settings, ServiceNode service, Optional<ProxyServer> proxy) {
    Ready ready = new Ready(service.url().toString(), service.kafka(), settings.pool().name());
    terminal.result(
        ready,
        () -> {
          terminal.line("keyjournal is ready for the pool " + ready.pool());
          terminal.line("  console and API  " + ready.url());
          terminal.line("  Kafka, for apps  " + ready.kafka());
          proxy.ifPresent(running -> ProxyReport.printAddresses(terminal, settings, running));
        });
  }
}
