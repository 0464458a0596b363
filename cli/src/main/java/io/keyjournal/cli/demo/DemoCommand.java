package io.keyjournal.cli.demo;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.CancelledException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Run the whole story on memcached servers of its own, and check every result.",
    footer = {"  keyjournal demo", "  keyjournal demo --items 1000000"})
public final class DemoCommand extends Action {
  record Outcome(boolean passed, int items, List<Step> steps) {}

  record Step(String outcome, double seconds) {}

  @Option(
      names = "--items",
      paramLabel = "N",
      description = "How many sessions and pages to write (default: 100000).")
  int items = 100_000;

  private final List<Step> steps = new ArrayList<>();
  private volatile boolean cancelled;
  private long stepBegan;

  @Override
  protected Exit run(Terminal terminal) {
    if (items < 1000 || items > 2_000_000) {
      throw new BadInputException("--items is from 1000 to 2000000");
    }
    // The demo kills a server on purpose, and the service would warn of it.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.io.keyjournal", "error");
    terminal.onStop(() -> cancelled = true);
    stepBegan = System.nanoTime();
    try (DemoServers servers = new DemoServers();
        Shop shop = new Shop(servers)) {
      report(terminal, "Started two memcached servers, Kafka, the index, the sink and the proxy");
      for (Supplier<String> step : new DemoSteps(servers, shop, items).inOrder()) {
        report(terminal, step.get());
      }
    }
    terminal.result(new Outcome(true, items, steps), () -> terminal.line("The demo passed."));
    return Exit.COMPLETE;
  }

  private void report(Terminal terminal, String outcome) {
    if (cancelled) {
      throw new CancelledException();
    }
    Step step = new Step(outcome, (System.nanoTime() - stepBegan) / 1e9);
    steps.add(step);
    Consumer<String> print = terminal.speaksJson() ? terminal::remark : terminal::line;
    print.accept("%5.1f s  %s".formatted(step.seconds(), outcome));
    terminal.flush();
    stepBegan = System.nanoTime();
  }
}
