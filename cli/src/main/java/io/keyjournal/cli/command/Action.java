package io.keyjournal.cli.command;

import io.keyjournal.cli.terminal.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A command. It fails by throwing, and its {@code footer} holds its examples. */
@Command(sortOptions = false, abbreviateSynopsis = true, footerHeading = "%nExamples:%n")
public abstract class Action {
  @Option(order = 3, names = "--json", description = "Print one JSON object.")
  boolean json;

  @Option(
      order = 3,
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public final Exit start(Terminal terminal) {
    terminal.speakJson(json);
    return run(terminal);
  }

  protected abstract Exit run(Terminal terminal);
}
