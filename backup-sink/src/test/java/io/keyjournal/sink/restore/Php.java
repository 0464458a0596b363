package io.keyjournal.sink.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.embedded.Child;
import io.keyjournal.embedded.Program;
import io.keyjournal.schemas.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** PHP with its sessions in memcached: a real client that knows nothing of the journal. */
final class Php {
  private final Program program = Program.find("php", "php-cli", "php-memcached");
  private final Server server;

  Php(Server server) {
    this.server = server;
  }

  /** Runs code as one request of a session, and returns what it printed. */
  String inSession(String id, String code) throws InterruptedException {
    String start = "session_id('" + id + "'); session_start();";
    try (Child php = Child.start("php", program.command(arguments(start + code)))) {
      assertThat(php.process().waitFor()).as(php::output).isZero();
      return php.output();
    }
  }

  private List<String> arguments(String code) {
    List<String> arguments = new ArrayList<>();
    if (!program.root().equals(Path.of("/"))) {
      // Unpacked packages come with no configuration that would load the extensions.
      arguments.add("-n");
      Stream.of("igbinary", "msgpack", "memcached")
          .forEach(name -> arguments.add("-dextension=" + extension(name)));
    }
    arguments.addAll(
        List.of("-dsession.save_handler=memcached", "-dsession.save_path=" + server, "-r", code));
    return arguments;
  }

  private Path extension(String name) {
    try (Stream<Path> files = Files.walk(program.root().resolve("usr/lib/php"))) {
      return files.filter(file -> file.endsWith(name + ".so")).findFirst().orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
