package io.keyjournal.cli.command;

/** How a command ended. */
public enum Exit {
  COMPLETE(0),
  FAILED(1),
  USAGE(2),
  PARTIAL(3);

  private final int status;

  Exit(int status) {
    this.status = status;
  }

  public static Exit partialIf(boolean partial) {
    return partial ? PARTIAL : COMPLETE;
  }

  public int status() {
    return status;
  }
}
