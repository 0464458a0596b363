package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Key;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ServerPoolTest {
  @AutoClose private final LocalMemcached memcached = LocalMemcached.start();
  private final Server live = memcached.server();
  private final Server dead = new Server(Ports.LOOPBACK, Ports.free());
  private final List<Outcome> outcomes = new ArrayList<>();

  @Test
  void aServerThatOneForkGivesUpIsLeftAloneByAll() {
    try (ServerPool pool = new ServerPool(List.of(dead, live), DEFAULT);
        ServerPool fork = pool.fork()) {
      fork.queue(dead, this::delete);
      fork.queue(live, this::delete);
      assertThat(outcomes).isEmpty();
      fork.await();

      assertThat(outcomes).containsExactly(Outcome.ABSENT);
      assertThat(pool.onEach(Server::name)).containsOnlyKeys(live);
      assertThat(pool.unreachable()).extracting(Unreachable::server).containsExactly(dead);
      assertThat(pool.connection(live)).isNotSameAs(fork.connection(live));
    }
  }

  @Test
  void aProbedPoolGivesUpAServerThatHasRestarted() {
    try (ServerPool pool = ServerPool.probe(List.of(dead, live), DEFAULT)) {
      assertThat(pool.answered()).containsOnlyKeys(live);
      memcached.restart();

      pool.use(live, this::delete);

      assertThat(outcomes).isEmpty();
      assertThat(pool.unreachable()).extracting(Unreachable::server).containsExactly(dead, live);
      assertThat(pool.unreachable().get(1).reason()).endsWith("restarted meanwhile");
    }
  }

  @Test
  void aProbeFailsIfNoServerAnswers() {
    assertThatThrownBy(() -> ServerPool.probe(List.of(dead), DEFAULT))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(dead + " is unreachable");
  }

  @Test
  void aFollowerIsRefusedAtOnceUntilARedialReachesTheNextRun() {
    try (ServerPool pool = new ServerPool(List.of(live), DEFAULT)) {
      Run first = pool.connection(live).opened().run();
      memcached.kill();
      assertThatThrownBy(() -> pool.connection(live).stats())
          .isInstanceOf(UnavailableException.class);
      assertThatThrownBy(() -> pool.connection(live)).isInstanceOf(UnavailableException.class);

      memcached.restart();

      // The server is back, but a caller does not dial.
      assertThatThrownBy(() -> pool.connection(live)).isInstanceOf(UnavailableException.class);
      await()
          .atMost(Duration.ofSeconds(30))
          .ignoreException(UnavailableException.class)
          .until(() -> !pool.connection(live).opened().run().equals(first));
      assertThat(pool.unreachable()).isEmpty();
    }
  }

  private void delete(Connection connection) {
    connection.delete(Key.of("k"), (key, outcome) -> outcomes.add(outcome));
  }
}
