package io.keyjournal.faults.audit;

import io.keyjournal.faults.deployment.JavaProcess;
import io.keyjournal.faults.model.AppCallRule;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.Version;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;

/** Looks for what the product has left open to other people. */
public final class PrivacyCheck {
  private static final String LISTENING = "0A";

  /** The end of 127.0.0.1 as Linux prints it, alone or mapped into IPv6. */
  private static final String LOOPBACK = "0100007F:";

  private PrivacyCheck() {}

  /** A node's sockets listen on loopback only. */
  public static List<Violation> checkSockets(JavaProcess node) throws IOException {
    Path process = Path.of("/proc", Long.toString(node.pid()));
    Set<String> open = new HashSet<>();
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(process.resolve("fd"))) {
      for (Path descriptor : descriptors) {
        try {
          open.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          // Then it was no listener.
        }
      }
    }
    List<String> sockets = new ArrayList<>();
    try (DirectoryStream<Path> tables =
        Files.newDirectoryStream(process.resolve("net"), "tcp{,6}")) {
      for (Path table : tables) {
        sockets.addAll(Files.readAllLines(table));
      }
    }
    return sockets.stream()
        .map(line -> line.strip().split(" +", -1))
        .filter(
            fields -> fields[3].equals(LISTENING) && open.contains("socket:[" + fields[9] + "]"))
        .filter(fields -> !fields[1].contains(LOOPBACK))
        .map(fields -> Promise.CLOSED_BY_DEFAULT.brokenBy(node.name() + " listens on " + fields[1]))
        .toList();
  }

  /** Under a directory, no file can be reached by anyone but its owner. */
  public static List<Violation> checkFiles(Path path) throws IOException {
    if (PosixFilePermissions.toString(Files.getPosixFilePermissions(path)).endsWith("------")) {
      return List.of();
    }
    if (!Files.isDirectory(path)) {
      return List.of(Promise.CLOSED_BY_DEFAULT.brokenBy(path + " is open to others"));
    }
    List<Violation> violations = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
      for (Path entry : entries) {
        violations.addAll(checkFiles(entry));
      }
    }
    return violations;
  }

  /** No log in a directory names a key, shows a value or tells of a call that threw. */
  public static List<Violation> checkLogs(Path directory) throws IOException {
    List<Violation> violations = new ArrayList<>();
    try (DirectoryStream<Path> logs = Files.newDirectoryStream(directory, "*.log")) {
      for (Path log : logs) {
        String text = Files.readString(log);
        if (text.contains(Version.CANARY)) {
          violations.add(Promise.BYTES_ARE_BYTES.brokenBy(log + " shows a value"));
        }
        if (text.contains(AppCallRule.THREW)) {
          violations.add(Promise.APP_COMES_FIRST.brokenBy(log + " says that " + AppCallRule.THREW));
        }
        Matcher key = KeyFamily.ANY_KEY.matcher(text);
        if (key.find()) {
          violations.add(Promise.CLOSED_BY_DEFAULT.brokenBy(log + " names " + key.group()));
        }
      }
    }
    return violations;
  }
}
