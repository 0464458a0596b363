package io.keyjournal.embedded;

import io.keyjournal.core.operation.KeyJournalException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A program of this machine, or failing that Debian's build of it, unpacked without installing.
 *
 * @param root what stands for {@code /} in the paths of the program's package
 * @param environment what the program needs to find its libraries
 */
public record Program(Path executable, Path root, Map<String, String> environment) {
  private static final List<String> USUAL_DIRECTORIES = List.of("usr/bin", "usr/sbin", "bin");

  /** Finds a program, unpacking the given Debian packages if the machine lacks it. */
  public static Program find(String name, String... packages) {
    return find(name, USUAL_DIRECTORIES, List.of(packages));
  }

  /** The directories are where the packages put the program, as globs relative to the root. */
  public static Program find(String name, List<String> directories, List<String> packages) {
    Path system = Path.of("/");
    Optional<Path> installed = onPath(name).or(() -> under(system, directories, name));
    if (installed.isPresent()) {
      return new Program(installed.get(), system, Map.of());
    }
    String advice =
        name
            + " is not installed: install it with 'sudo apt-get install "
            + String.join(" ", packages)
            + "' or your system's like, and try again";
    Path root = DebianPackages.unpack(packages).orElseThrow(() -> new KeyJournalException(advice));
    return new Program(
        under(root, directories, name)
            .or(() -> under(root, directories, name + ".*").map(found -> link(name, found)))
            .orElseThrow(() -> new KeyJournalException(advice)),
        root,
        Map.of("LD_LIBRARY_PATH", DebianPackages.libraryPath(root)));
  }

  /** Installing would make {@code nc} a link to {@code nc.openbsd}, and scripts call it so. */
  private static Path link(String name, Path alternative) {
    Path link = alternative.resolveSibling(name);
    try {
      return Files.createSymbolicLink(link, alternative.getFileName());
    } catch (IOException takenOrReadOnly) {
      return isProgram(link) ? link : alternative;
    }
  }

  static Optional<Path> onPath(String name) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(Objects.requireNonNullElse(System.getenv("PATH"), ""))
        .filter(directory -> !directory.isEmpty())
        .map(directory -> Path.of(directory, name))
        .filter(Program::isProgram)
        .findFirst();
  }

  private static Optional<Path> under(Path root, List<String> directories, String name) {
    return directories.stream()
        .flatMap(directory -> DebianPackages.expand(root, directory + "/" + name).stream())
        .filter(Program::isProgram)
        .findFirst();
  }

  private static boolean isProgram(Path path) {
    return Files.isRegularFile(path) && Files.isExecutable(path);
  }

  public ProcessBuilder command(String... arguments) {
    return command(Stream.of(arguments).toList());
  }

  public ProcessBuilder command(List<String> arguments) {
    List<String> line = new ArrayList<>(List.of(executable.toString()));
    line.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(line);
    builder.environment().putAll(environment);
    return builder;
  }
}
