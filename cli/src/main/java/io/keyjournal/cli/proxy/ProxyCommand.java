package io.keyjournal.cli.proxy;

import io.keyjournal.api.Health;
import io.keyjournal.api.Route;
import io.keyjournal.cli.client.ServiceOptions;
import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.ConfigOptions;
import io.keyjournal.cli.command.ConfigOptions.Setting;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.command.SharedOptions;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.config.Config;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.http.ListenSocket;
import io.keyjournal.http.WebServer;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.proxy.ProxyServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "proxy",
    description = "Journal and guard the calls of any memcached client.",
    footer = {
      "  keyjournal proxy --listen 11212=127.0.0.1:11211 --kafka kafka:9092",
      "  keyjournal proxy --listen 11211 --servers cache1,cache2 --kafka kafka:9092"
          + " --guard 'memc.sess.key.*' --url http://keyjournal:8711"
    })
public final class ProxyCommand extends Action {
  record Listening(List<String> addresses, String pool) {}

  @Setting("proxy.listen")
  @Option(
      names = "--listen",
      paramLabel = "ADDRESS[=SERVER]",
      description =
          "PORT, HOST:PORT or a socket's path, for that server or else the whole pool. May repeat.")
  List<String> listen = new ArrayList<>();

  @Mixin SharedOptions.Servers servers = new SharedOptions.Servers();
  @Mixin SharedOptions.Kafka kafka = new SharedOptions.Kafka();

  @Setting("guard.match")
  @Option(
      names = "--guard",
      paramLabel = "GLOB",
      description = "Guard these keys, as the service must too. May repeat.")
  List<String> guard = new ArrayList<>();

  @Mixin ProxyOptions proxy = new ProxyOptions();

  @Setting("http.port")
  @Option(
      names = "--metrics-port",
      paramLabel = "PORT",
      description = "Serve /metrics, /healthz and /readyz on this port.")
  @Nullable Integer metricsPort;

  @Mixin ServiceOptions service = new ServiceOptions();
  @Mixin ConfigOptions config = new ConfigOptions();

  @Override
  protected Exit run(Terminal terminal) {
    Config settings = config.load(terminal);
    JournalConfig journal =
        settings
            .journal()
            .orElseThrow(
                () ->
                    new BadInputException(
                        "the proxy needs Kafka: give --kafka, or set kafka.brokers"));
    ProxyServer.Service vault =
        new ProxyServer.Service(
            URI.create(service.connect(terminal, Optional.empty()).toString()),
            service.token(terminal).orElse(""),
            service.tls());
    try (ProxyServer running = start(settings, journal, vault, terminal);
        WebServer unused = metricsPort == null ? null : serveProbes(settings, running)) {
      List<String> addresses =
          settings.proxy().listeners().stream().map(each -> each.address().name()).toList();
      terminal.result(
          new Listening(addresses, settings.pool().name()),
          () -> {
            terminal.line("The proxy is ready for the pool " + settings.pool());
            ProxyReport.printAddresses(terminal, settings, running);
          });
      running.awaitStop();
    }
    return Exit.COMPLETE;
  }

  /** It serves from the start, so SIGTERM must deliver its journal from then on. */
  private static ProxyServer start(
      Config settings, JournalConfig journal, ProxyServer.Service vault, Terminal terminal) {
    ProxyServer running = new ProxyServer(settings, journal, vault);
    terminal.onStop(running::close);
    return running;
  }

  /** It stays ready while a server or Kafka is away, since no other proxy would do better. */
  private static WebServer serveProbes(Config settings, ProxyServer running) {
    WebServer web =
        WebServer.ofProbes(
            settings.pool(),
            new ListenSocket(settings),
            samples -> ProxyReport.measure(running, samples));
    web.json(
        Route.READY,
        call -> {
          if (running.isStopping()) {
            throw new UnavailableException("the proxy is stopping");
          }
          return new Health("ready");
        });
    return web;
  }
}
