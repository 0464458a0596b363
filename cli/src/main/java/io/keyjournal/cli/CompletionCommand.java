package io.keyjournal.cli;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Print a completion script for bash and zsh.",
    footer = "  source <(keyjournal completion)")
final class CompletionCommand extends Action {
  record Completion(String script) {}

  @Override
  protected Exit run(Terminal terminal) {
    String script = AutoComplete.bash("keyjournal", RootCommand.parserFor());
    terminal.result(new Completion(script), () -> terminal.text(script));
    return Exit.COMPLETE;
  }
}
