package io.keyjournal.testkit;

import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** PHP with its memcached extension: a real client that knows nothing of the journal. */
public final class Php {
  private Php() {}

  /** Runs code with settings such as {@code session.save_handler=memcached}; returns its output. */
  public static String run(String code, String... settings) {
    Program php = Program.find("php", "php-cli", "php-memcached");
    List<String> arguments = new ArrayList<>();
    if (!php.root().equals(Path.of("/"))) {
      // Unpacked packages come with no configuration that would load the extensions.
      arguments.add("-n");
      Stream.of("igbinary", "msgpack", "memcached")
          .forEach(name -> arguments.add("-dextension=" + extension(php, name)));
    }
    Stream.of(settings).forEach(setting -> arguments.add("-d" + setting));
    arguments.addAll(List.of("-r", code));
    return ChildProcess.run(php.command(arguments));
  }

  private static Path extension(Program php, String name) {
    try (Stream<Path> files = Files.walk(php.root().resolve("usr/lib/php"))) {
      return files.filter(file -> file.endsWith(name + ".so")).findFirst().orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
