package io.keyjournal.cli;

import io.keyjournal.cli.command.Action;
import io.keyjournal.cli.command.Exit;
import io.keyjournal.cli.terminal.Terminal;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line and runs its command. */
public final class Cli {
  private Cli() {}

  /** Returns the exit status. Whatever goes wrong, the user gets one line. */
  public static int run(Terminal terminal, String... arguments) {
    try {
      Exit exit = execute(terminal, arguments);
      terminal.flush();
      return exit.status();
    } catch (ParameterException e) {
      return fail(terminal, Exit.USAGE, explain(e));
    } catch (BadInputException e) {
      return fail(terminal, Exit.USAGE, Causes.describe(e));
    } catch (Terminal.ClosedPipeException e) {
      return Exit.FAILED.status();
    } catch (KeyJournalException e) {
      return fail(terminal, Exit.FAILED, Causes.describe(e));
    } catch (OutOfMemoryError e) {
      return fail(terminal, Exit.FAILED, "out of memory: raise -Xmx in KEYJOURNAL_JAVA_OPTS");
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(Cli.class).debug("unexpected failure", e);
      return fail(terminal, Exit.FAILED, "unexpected failure: " + Causes.describe(e));
    }
  }

  private static Exit execute(Terminal terminal, String... arguments) {
    ParseResult parsed = RootCommand.parserFor(arguments).parseArgs(arguments);
    if (parsed.isVersionHelpRequested()) {
      terminal.line("keyjournal " + Cli.class.getPackage().getImplementationVersion());
      return Exit.COMPLETE;
    }
    while (parsed.hasSubcommand() && !parsed.isUsageHelpRequested()) {
      parsed = parsed.subcommand();
    }
    CommandLine chosen = parsed.commandSpec().commandLine();
    if (parsed.isUsageHelpRequested()) {
      terminal.text(chosen.getUsageMessage(Ansi.OFF));
      return Exit.COMPLETE;
    }
    if (!(chosen.getCommand() instanceof Action action)) {
      throw new ParameterException(
          chosen, "name a command: " + String.join(", ", chosen.getSubcommands().keySet()));
    }
    return action.start(terminal);
  }

  private static String explain(ParameterException wrong) {
    String message = String.valueOf(wrong.getMessage());
    if (wrong instanceof UnmatchedArgumentException unknown) {
      // The rest of the line, and an option's value, may hold a password.
      message =
          unknown.getUnmatched().stream()
              .findFirst()
              .map(word -> "unexpected '" + word.replaceFirst("[=?].*", "") + "'")
              .orElse(message);
      if (!unknown.getSuggestions().isEmpty()) {
        message += "; did you mean " + String.join(" or ", unknown.getSuggestions()) + "?";
      }
    }
    return message
        + " (see '"
        + wrong.getCommandLine().getCommandSpec().qualifiedName()
        + " --help')";
  }

  private static int fail(Terminal terminal, Exit exit, String message) {
    terminal.failure(message);
    return exit.status();
  }
}
