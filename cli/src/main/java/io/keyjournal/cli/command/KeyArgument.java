package io.keyjournal.cli.command;

import io.keyjournal.api.Keyed;
import io.keyjournal.core.Key;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The key that a command is about. */
public final class KeyArgument {
  @Parameters(paramLabel = "KEY", description = "The key as it is on the wire.")
  String text = "";

  @Option(names = "--base64", description = "KEY is in Base64, for one that is not text.")
  boolean base64;

  public Key key() {
    return base64 ? Key.wrap(Keyed.decode("KEY", text)) : Key.of(text);
  }
}
