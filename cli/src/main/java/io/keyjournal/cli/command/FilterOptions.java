package io.keyjournal.cli.command;

import io.keyjournal.core.Glob;
import io.keyjournal.core.KeyFilter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** {@code --match} and {@code --exclude}. */
public final class FilterOptions {
  @Option(names = "--match", paramLabel = "GLOB", description = "Only these keys. May repeat.")
  List<String> match = new ArrayList<>();

  @Option(names = "--exclude", paramLabel = "GLOB", description = "Not these keys. May repeat.")
  List<String> exclude = new ArrayList<>();

  public List<Glob> match() {
    return match.stream().map(Glob::parse).toList();
  }

  public List<Glob> exclude() {
    return exclude.stream().map(Glob::parse).toList();
  }

  public KeyFilter filter() {
    return KeyFilter.parse(match, exclude);
  }
}
