package io.keyjournal.embedded;

import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.Threads;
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
  private static final Path SYSTEM = Path.of("/");

  /** Finds a program, unpacking the given Debian packages if the machine lacks it. */
  public static Program find(String name, String... packages) {
    return find(name, USUAL_DIRECTORIES, List.of(packages));
  }

  /** The directories are where the packages put the program, as globs relative to the root. */
  public static Program find(String name, List<String> directories, List<String> packages) {
    return installed(name, directories)
        .findFirst()
        .orElseGet(() -> unpack(name, directories, packages));
  }

  /**
   * Finds an interpreter that runs the given arguments without fault, and so has the modules that
   * they load. Failing that it unpacks the packages, and the caller points the interpreter at those
   * under {@link #root}.
   */
  public static Program findRunning(String name, List<String> trial, String... packages) {
    return installed(name, USUAL_DIRECTORIES)
        .filter(program -> program.runs(trial))
        .findFirst()
        .orElseGet(() -> unpack(name, USUAL_DIRECTORIES, List.of(packages)));
  }

  private boolean runs(List<String> arguments) {
    try (ChildProcess trial = ChildProcess.start(executable.toString(), command(arguments))) {
      return Threads.result(trial.process().onExit()).exitValue() == 0;
    }
  }

  private static Stream<Program> installed(String name, List<String> directories) {
    return Stream.concat(onPath(name).stream(), under(SYSTEM, directories, name).stream())
        .map(found -> new Program(found, SYSTEM, Map.of()));
  }

  /** Only what the machine lacks is unpacked, so the program itself may be the machine's. */
  private static Program unpack(String name, List<String> directories, List<String> packages) {
    String advice =
        name
            + " is not installed: install it with 'sudo apt-get install "
            + String.join(" ", packages)
            + "' or your system's like, and try again";
    Path root = DebianPackages.unpack(packages).orElseThrow(() -> new KeyJournalException(advice));
    return new Program(
        under(root, directories, name)
            .or(() -> under(root, directories, name + ".*").map(found -> link(name, found)))
            .or(() -> under(SYSTEM, directories, name))
            .orElseThrow(() -> new KeyJournalException(advice)),
        root,
        Map.of("LD_LIBRARY_PATH", DebianPackages.libraryPath(root)));
  }

  public boolean isUnpacked() {
    return !root.equals(SYSTEM);
  }

  /** The files that match a glob, among those that were unpacked and then among the machine's. */
  public List<Path> files(String glob) {
    return Stream.of(root, SYSTEM)
        .distinct()
        .flatMap(place -> DebianPackages.expand(place, glob).stream())
        .toList();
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
