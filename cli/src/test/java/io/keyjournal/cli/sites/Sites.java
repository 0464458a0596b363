package io.keyjournal.cli.sites;

import static io.keyjournal.cli.sites.ManualPage.DJANGO;
import static io.keyjournal.cli.sites.ManualPage.PHP;
import static io.keyjournal.cli.sites.ManualPage.RAILS;

import io.keyjournal.testkit.Php;
import io.keyjournal.testkit.Python;
import io.keyjournal.testkit.Ruby;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Starts web sites that are set up as the manual says, with this address for its proxy. */
record Sites(Path scratch, String proxy) {
  static final Path SOURCES = Path.of("src/test/resources/sites").toAbsolutePath();

  /** Each client in its default settings, and with what its page advises for outages. */
  List<Supplier<WebSite>> all() {
    return List.of(
        this::phpMemcached,
        () -> php("php-checked-ids", true, memcachedSettings() + "session.use_strict_mode = 1", ""),
        () -> php("php-memcache", true, memcacheSettings(), ""),
        this::strictPhpMemcache,
        () -> django("pymemcache", "PyMemcacheCache", 0),
        () -> django("pymemcache-strict", "PyMemcacheCache", 2),
        () -> django("pylibmc", "PyLibMCCache", 0),
        () -> django("pylibmc-strict", "PyLibMCCache", 1),
        () -> rails("rails", ""),
        () -> rails("rails-strict", RAILS.section("Outages").block("ruby")),
        () -> XmemcachedSite.start(proxy));
  }

  WebSite phpMemcached() {
    return php("php-memcached", false, memcachedSettings(), "");
  }

  private static String memcachedSettings() {
    return PHP.section("The memcached extension").block("ini");
  }

  private static String memcacheSettings() {
    return PHP.section("The memcache extension").block("ini");
  }

  private WebSite strictPhpMemcache() {
    ManualPage advice = PHP.section("Outages with memcache");
    return php(
        "php-memcache-strict",
        false,
        memcacheSettings() + advice.block("ini"),
        advice.block("php"));
  }

  /** With a prefix, the glob takes in its locks too. With several servers, it writes to two. */
  WebSite phpMemcacheWithCopies(List<String> addresses) {
    String settings =
        """
        memcache.session_prefix_static_key = memc.sess.key.
        session.save_path = "tcp://%s"
        """
            .formatted(String.join(",tcp://", addresses));
    return php("php-memcache-copies", true, memcacheSettings() + settings, "");
  }

  private WebSite php(String name, boolean hidesOutages, String ini, String start) {
    return WebSite.start(
        name,
        hidesOutages,
        port -> {
          List<String> arguments = new ArrayList<>();
          aimed(ini).lines().forEach(line -> arguments.add("-d" + line.replace(" = ", "=")));
          arguments.addAll(List.of("-q", "-S", "127.0.0.1:" + port, "-t", SOURCES.toString()));
          ProcessBuilder command = Php.command(arguments);
          if (!start.isEmpty()) {
            command
                .environment()
                .put("SESSION_START", write(name, "start.php", "<?php " + start).toString());
          }
          return command;
        });
  }

  /** The page's advice is a module, and then settings of which pylibmc takes only the first. */
  private WebSite django(String name, String backend, int advisedSettings) {
    List<String> advice = DJANGO.section("Outages").blocks("python");
    write(name, "strict_sessions.py", advice.get(0));
    String settings =
        DJANGO.section("Set up").block("python").replace("PyMemcacheCache", backend)
            + String.join("", advice.subList(1, 1 + advisedSettings));
    write(name, "settings.py", settings);
    return WebSite.start(
        name,
        advisedSettings == 0,
        port -> Python.command(arguments("django_site.py", port, name)));
  }

  private WebSite rails(String name, String advice) {
    write(name, "production.rb", RAILS.section("Set up").block("ruby") + advice);
    return WebSite.start(
        name, advice.isEmpty(), port -> Ruby.command(arguments("rails_site.rb", port, name)));
  }

  private List<String> arguments(String source, int port, String name) {
    return List.of(
        SOURCES.resolve(source).toString(),
        Integer.toString(port),
        scratch.resolve(name).toString());
  }

  private String aimed(String text) {
    return text.replace(ManualPage.PROXY, proxy);
  }

  private Path write(String site, String file, String text) {
    try {
      return Files.writeString(
          Files.createDirectories(scratch.resolve(site)).resolve(file), aimed(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
