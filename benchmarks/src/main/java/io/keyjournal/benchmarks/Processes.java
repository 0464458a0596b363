package io.keyjournal.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Program;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs keyjournal and its peers as whole processes, as an operator would. */
final class Processes {

  /** A command that ended well, with all that it printed. */
  record Finished(double seconds, String output) {
    /** The object that {@code --json} printed, after any lines of progress. */
    JsonNode json() {
      return RunningService.parse(output.substring(output.indexOf('{')));
    }
  }

  /** Has the server at host $1 and port $2 list its keys, and only looks for the end. */
  static final String BARE_CRAWL =
      """
      exec 3<>"/dev/tcp/$1/$2"
      printf 'lru_crawler metadump hash\\r\\n' >&3
      grep -q ^END <&3
      """;

  private Processes() {}

  /** The built distribution's launcher. */
  static String launcher() {
    return System.getProperty("keyjournal.launcher");
  }

  /** A command in the heap that any number of items must fit in. */
  static ProcessBuilder inSmallHeap(String... arguments) {
    ProcessBuilder command = keyjournal(arguments);
    command
        .environment()
        .merge("KEYJOURNAL_JAVA_OPTS", "-Xmx256m", (theirs, ours) -> ours + " " + theirs);
    return command;
  }

  static ProcessBuilder keyjournal(String... arguments) {
    List<String> line = new ArrayList<>(List.of(launcher()));
    line.addAll(List.of(arguments));
    return new ProcessBuilder(line);
  }

  /** A bash pipeline with {@code memcached-tool} and {@code nc} on its path; arguments are $1…. */
  static ProcessBuilder shell(String script, String... arguments) {
    List<String> line = new ArrayList<>(List.of("bash", "-o", "pipefail", "-c", script, "bash"));
    line.addAll(List.of(arguments));
    Program netcat = Program.find("nc", "netcat-openbsd");
    Path tools = LocalMemcached.program().root().resolve("usr/share/memcached/scripts");
    ProcessBuilder builder = new ProcessBuilder(line);
    builder.environment().putAll(netcat.environment());
    String path = tools + File.pathSeparator + netcat.executable().getParent();
    builder.environment().merge("PATH", path, (old, added) -> old + File.pathSeparator + added);
    return builder;
  }

  /** A pipeline with a server's host as $1 and its port as $2. */
  static ProcessBuilder shell(String script, LocalMemcached memcached, String... more) {
    ProcessBuilder shell = shell(script, memcached.server().host(), port(memcached));
    shell.command().addAll(List.of(more));
    return shell;
  }

  static String port(LocalMemcached memcached) {
    return Integer.toString(memcached.server().port());
  }

  static double seconds(ProcessBuilder command) {
    return run(command).seconds();
  }

  static Finished run(ProcessBuilder command) {
    long start = System.nanoTime();
    String output = ChildProcess.run(command);
    return new Finished((System.nanoTime() - start) / 1e9, output);
  }
}
