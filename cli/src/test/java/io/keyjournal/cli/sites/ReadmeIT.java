package io.keyjournal.cli.sites;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.Php;
import io.keyjournal.testkit.TextClient;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's first two commands, with free ports in place of the usual ones. */
class ReadmeIT {
  @AutoClose private final LocalMemcached memcached = LocalMemcached.start();
  private final String proxyPort = Integer.toString(Ports.free());

  private String command(int number) {
    List<String> lines = ManualPage.README.block("sh").lines().toList();
    assertThat(lines).hasSize(2);
    return lines
        .get(number)
        .replace("11212", proxyPort)
        .replace("127.0.0.1:11211", memcached.address());
  }

  private ChildProcess up(Path folder) {
    String line =
        "exec %s --data \"$0\" --port %d --kafka-port %d"
            .formatted(command(0), Ports.free(), Ports.free());
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-c", line, folder.toString())
            .directory(ProxiedPool.DISTRIBUTION.resolve("bin").toFile());
    ChildProcess up = ChildProcess.start("up", ProxiedPool.withOwnSettings(shell));
    return up.await(() -> up.output().contains("is ready"));
  }

  private ProcessBuilder php(int port) {
    List<String> words = List.of(command(1).replace(":8000", ":" + port).split(" ", 0));
    assertThat(words).startsWith("php");
    return Php.command(words.subList(1, words.size())).directory(Sites.SOURCES.toFile());
  }

  @Test
  void twoCommandsMakeAPhpSitesSessionsSafe(@TempDir Path folder) {
    try (ChildProcess unused = up(folder);
        WebSite site = WebSite.start("php", false, this::php)) {
      Visitor stays = new Visitor(site, "ann").insistOn(Visitor::tryLogIn);
      Visitor left =
          new Visitor(site, "bob").insistOn(Visitor::tryLogIn).insistOn(Visitor::tryLogOut);

      memcached.restart();

      stays.insistOn(Visitor::tryVisit);
      left.insistOn(Visitor::tryVisit);
      try (TextClient stranger = new TextClient(memcached.server())) {
        assertThat(stranger.stat("curr_items")).as("the sessions are in memcached").isPositive();
      }
    }
  }
}
