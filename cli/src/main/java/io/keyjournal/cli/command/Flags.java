package io.keyjournal.cli.command;

import io.keyjournal.config.Flag;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that a command line gives, which override the file and the environment. */
public final class Flags {
  private final List<Flag> given = new ArrayList<>();

  /** Adds a setting if its option was given. */
  public Flags with(String path, @Nullable Object value) {
    if (value != null) {
      given.add(new Flag(path, value.toString()));
    }
    return this;
  }

  public Flags withEach(String path, List<String> values) {
    values.forEach(value -> with(path, value));
    return this;
  }

  /** Adds a setting written as in the file, where commas divide a list. */
  void addText(String path, String text) {
    given.add(new Flag(path, text, false));
  }

  List<Flag> list() {
    return given;
  }
}
