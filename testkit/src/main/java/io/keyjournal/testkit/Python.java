package io.keyjournal.testkit;

import io.keyjournal.embedded.Program;
import java.util.List;

/** Python with Django, pymemcache and pylibmc. */
public final class Python {
  private Python() {}

  public static ProcessBuilder command(List<String> arguments) {
    Program python =
        Program.findRunning(
            "python3",
            List.of("-c", "import django, pymemcache, pylibmc"),
            "python3-django",
            "python3-pymemcache",
            "python3-pylibmc");
    ProcessBuilder command = python.command(arguments);
    command.environment().put("PYTHONDONTWRITEBYTECODE", "1");
    if (python.isUnpacked()) {
      command
          .environment()
          .put("PYTHONPATH", python.root().resolve("usr/lib/python3/dist-packages").toString());
    }
    return command;
  }
}
