package io.keyjournal.cli;

import io.keyjournal.cli.terminal.Terminal;

/** The {@code keyjournal} program. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(Cli.run(Terminal.ofProcess(), arguments));
  }
}
