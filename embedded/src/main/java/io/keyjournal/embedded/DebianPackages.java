package io.keyjournal.embedded;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Unpacks packages from the machine's own apt sources into a folder. It needs no root, changes
 * nothing on the system and starts no service.
 */
final class DebianPackages {
  private static final Logger LOG = LoggerFactory.getLogger(DebianPackages.class);

  private DebianPackages() {}

  /** The root of the unpacked packages and what they lack here; empty where apt cannot help. */
  static synchronized Optional<Path> unpack(List<String> packages) {
    String fallback = System.getProperty("user.home") + "/.cache/keyjournal/programs";
    Path home = Path.of(System.getProperty("keyjournal.programs", fallback)).toAbsolutePath();
    Path root = home.resolve(String.join("+", packages));
    if (Files.isDirectory(root)) {
      return Optional.of(root);
    }
    if (Program.onPath("apt-get").isEmpty()) {
      return Optional.empty();
    }
    LOG.info("unpacking {} into {}", String.join(", ", packages), root);
    try {
      Path work = Files.createTempDirectory(Files.createDirectories(home), "apt");
      try {
        if (!download(packages, work) || !extract(work)) {
          return Optional.empty();
        }
        return Optional.of(Files.move(work.resolve("root"), root));
      } finally {
        PrivateFiles.deleteTree(work);
      }
    } catch (IOException e) {
      throw new KeyJournalException("cannot unpack into " + home + ": " + Causes.describe(e), e);
    }
  }

  private static boolean download(List<String> packages, Path work) throws IOException {
    Files.createDirectories(work.resolve("lists/partial"));
    Files.createDirectories(work.resolve("archives/partial"));
    List<String> apt =
        List.of(
            "apt-get",
            "-qq",
            "-oDir::State::Lists=" + work.resolve("lists"),
            "-oDir::Cache=" + work,
            "-oDebug::NoLocking=true");
    List<String> install = List.of("install", "-y", "--download-only", "--no-install-recommends");
    return run(Stream.concat(apt.stream(), Stream.of("update")).toList())
        && run(Stream.of(apt, install, packages).flatMap(List::stream).toList());
  }

  private static boolean extract(Path work) throws IOException {
    Path root = Files.createDirectory(work.resolve("root"));
    for (Path archive : expand(work, "archives/*.deb")) {
      if (!run(List.of("dpkg-deb", "--extract", archive.toString(), root.toString()))) {
        return false;
      }
    }
    return true;
  }

  private static boolean run(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      return process.waitFor() == 0;
    } catch (InterruptedException e) {
      process.destroy();
      throw CancelledException.interrupted();
    }
  }

  /** A library finds its private ones, in a folder beside it, only where it is installed. */
  static String libraryPath(Path root) {
    return Stream.of(
            "usr/lib/*-linux-gnu*", "lib/*-linux-gnu*", "usr/lib", "usr/lib/*-linux-gnu*/*")
        .flatMap(glob -> expand(root, glob).stream())
        .filter(Files::isDirectory)
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The paths under a root that match a glob, the last in order (the newest version) first. */
  static List<Path> expand(Path root, String glob) {
    List<Path> found = List.of(root);
    for (Path part : Path.of(glob)) {
      List<Path> deeper = new ArrayList<>();
      for (Path directory : found.stream().filter(Files::isDirectory).toList()) {
        try (DirectoryStream<Path> children =
            Files.newDirectoryStream(directory, part.toString())) {
          children.forEach(deeper::add);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      found = deeper;
    }
    return found.stream().sorted(Comparator.reverseOrder()).toList();
  }
}
