package io.keyjournal.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a class of the current class path in a JVM of its own, so that it can be killed. */
public final class Jvm {
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m");

  private Jvm() {}

  public static ProcessBuilder command(Class<?> main, String... arguments) {
    return command(QUICK_START, main, List.of(arguments));
  }

  public static ProcessBuilder command(
      List<String> jvmOptions, Class<?> main, List<String> arguments) {
    return command(jvmOptions, System.getProperty("java.class.path"), main.getName(), arguments);
  }

  /** Runs a class, or a source file, on another class path. */
  public static ProcessBuilder command(String classPath, String main, List<String> arguments) {
    return command(QUICK_START, classPath, main, arguments);
  }

  private static ProcessBuilder command(
      List<String> jvmOptions, String classPath, String main, List<String> arguments) {
    List<String> line = new ArrayList<>();
    line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    line.addAll(jvmOptions);
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("keyjournal.") || name.startsWith("org.slf4j."))
        .forEach(name -> line.add("-D" + name + "=" + System.getProperty(name)));
    line.addAll(List.of("-cp", classPath, main));
    line.addAll(arguments);
    return new ProcessBuilder(line);
  }
}
