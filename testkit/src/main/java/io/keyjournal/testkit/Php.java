package io.keyjournal.testkit;

import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * PHP with its memcached and memcache extensions: real clients that know nothing of the journal.
 */
public final class Php {
  private Php() {}

  /** Runs code with settings such as {@code session.save_handler=memcached}; returns its output. */
  public static String run(String code, String... settings) {
    List<String> arguments = new ArrayList<>();
    Stream.of(settings).forEach(setting -> arguments.add("-d" + setting));
    arguments.addAll(List.of("-r", code));
    return ChildProcess.run(command(arguments));
  }

  public static ProcessBuilder command(List<String> arguments) {
    Program php =
        Program.findRunning(
            "php",
            List.of("-r", "new Memcached(); new Memcache();"),
            "php-cli",
            "php-memcached",
            "php-memcache");
    List<String> line = new ArrayList<>();
    if (php.isUnpacked()) {
      // Unpacked packages come with no configuration, so this stands for Debian's.
      line.addAll(
          List.of(
              "-n",
              "-ddisplay_errors=0",
              "-dlog_errors=1",
              "-derror_reporting=E_ALL&~E_DEPRECATED"));
      for (String name : List.of("igbinary", "msgpack", "memcached", "memcache")) {
        line.add("-dextension=" + php.files("usr/lib/php/*/" + name + ".so").get(0));
      }
    }
    line.addAll(arguments);
    return php.command(line);
  }
}
