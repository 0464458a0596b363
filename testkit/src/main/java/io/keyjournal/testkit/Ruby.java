package io.keyjournal.testkit;

import io.keyjournal.embedded.Program;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ruby with Rails, Dalli and the web server WEBrick. */
public final class Ruby {
  private Ruby() {}

  public static ProcessBuilder command(List<String> arguments) {
    Program ruby =
        Program.findRunning(
            "ruby",
            List.of("-e", "%w[railties dalli webrick].each { |name| gem name }"),
            "ruby",
            "ruby-railties",
            "ruby-dalli",
            "ruby-webrick");
    ProcessBuilder command = ruby.command(arguments);
    if (ruby.isUnpacked()) {
      command
          .environment()
          .put(
              "RUBYLIB",
              searchPath(
                  ruby,
                  "usr/lib/ruby/vendor_ruby",
                  "usr/lib/*-linux-gnu*/ruby/vendor_ruby/[0-9]*",
                  "usr/lib/ruby/[0-9]*",
                  "usr/lib/*-linux-gnu*/ruby/[0-9]*"));
      command
          .environment()
          .put(
              "GEM_PATH",
              searchPath(
                  ruby,
                  "usr/share/rubygems-integration/*",
                  "usr/lib/*-linux-gnu*/rubygems-integration/*",
                  "usr/lib/ruby/gems/*"));
    }
    return command;
  }

  private static String searchPath(Program ruby, String... globs) {
    return Stream.of(globs)
        .flatMap(glob -> ruby.files(glob).stream())
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }
}
