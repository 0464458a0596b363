package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.ServerDiagnosis.Finding;
import io.keyjournal.wire.ServerDiagnosis.Level;
import io.keyjournal.wire.ServerDiagnosis.Topic;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ServerDiagnosisTest {
  @AutoClose private final LocalMemcached usual = LocalMemcached.start();
  @AutoClose private final LocalMemcached strict = LocalMemcached.start("-X", "-W", "-C", "-m2");
  @AutoClose private final TextClient first = new TextClient(usual.server());
  @AutoClose private final TextClient second = new TextClient(strict.server());
  private final Server dead = new Server(Ports.LOOPBACK, Ports.free());
  private final List<Server> pool = List.of(usual.server(), dead, strict.server());

  @Test
  void aCheckupNamesWhatEachServerLacksAndWritesNothing() {
    for (int i = 0; i < 500; i++) {
      second.set("k" + i, 0, 0, new byte[10_000]);
    }

    List<Finding> findings = ServerDiagnosis.run(pool, DEFAULT);

    assertThat(findings)
        .filteredOn(finding -> finding.level() != Level.OK && finding.topic() != Topic.VERSION)
        .extracting(Finding::server, Finding::topic, Finding::level)
        .containsExactly(
            tuple(dead, Topic.CONNECTION, Level.PROBLEM),
            tuple(strict.server(), Topic.CRAWLS, Level.WARNING),
            tuple(strict.server(), Topic.CAS, Level.WARNING),
            tuple(strict.server(), Topic.EVICTION_WATCH, Level.WARNING),
            tuple(strict.server(), Topic.MEMORY, Level.WARNING),
            tuple(strict.server(), Topic.MEMORY, Level.WARNING));
    assertThat(first.stat("cmd_set")).isZero();
  }
}
