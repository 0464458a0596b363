package io.keyjournal.testkit;

import io.keyjournal.embedded.ChildProcess;

/** Runs a program to its end. */
public final class Subprocess {
  private Subprocess() {}

  /** Returns what the program printed; fails with that if it does not exit with 0. */
  public static String run(ProcessBuilder command) {
    String name = command.command().get(0);
    try (ChildProcess child = ChildProcess.start(name, command)) {
      if (child.process().onExit().join().exitValue() != 0) {
        throw new IllegalStateException(name + " failed: " + child.output());
      }
      return child.output();
    }
  }
}
