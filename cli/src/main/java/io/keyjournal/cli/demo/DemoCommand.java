package io.keyjournal.cli.demo;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.operation.BadInputException;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Run the whole story on memcached servers of its own, and check every result.",
    footer = {"  keyjournal demo", "  keyjournal demo --items 1000000"})
public final class DemoCommand extends Action {
  record Outcome(boolean passed, int items, List<Story.Step> steps) {}

  @Option(
      names = "--items",
      paramLabel = "N",
      description = "How many sessions and pages to write (default: 100000).")
  int items = 100_000;

  @Override
  protected Exit run(Terminal terminal) {
    if (items < 1000 || items > 2_000_000) {
      throw new BadInputException("--items is from 1000 to 2000000");
    }
    // The story kills a server on purpose, and the service would warn of it.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.io.keyjournal", "error");
    Consumer<String> say =
        terminal.speaksJson()
            ? terminal::remark
            : line -> {
              terminal.line(line);
              terminal.flush();
            };
    Story story =
        new Story(
            items, step -> say.accept("%5.1f s  %s".formatted(step.seconds(), step.outcome())));
    terminal.onStop(story::cancel);
    List<Story.Step> steps = story.tell();
    terminal.result(new Outcome(true, items, steps), () -> terminal.line("The demo passed."));
    return Exit.COMPLETE;
  }
}
