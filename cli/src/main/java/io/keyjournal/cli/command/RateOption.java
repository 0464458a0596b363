package io.keyjournal.cli.command;

import io.keyjournal.core.operation.BadInputException;
import picocli.CommandLine.Option;

/** {@code --rate}. */
public final class RateOption {
  @Option(names = "--rate", paramLabel = "N", description = "At most N items a second.")
  int perSecond;

  /** 0 for no limit. */
  public int perSecond() {
    if (perSecond < 0) {
      throw new BadInputException("--rate cannot be negative");
    }
    return perSecond;
  }
}
