package io.keyjournal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TcpProxy;
import java.util.List;
import org.junit.jupiter.api.Test;

class DuplicateServersTest {
  private final ConnectionSettings settings = ConnectionSettings.DEFAULT;

  @Test
  void twoNamesOfOneServerAreRefusedWhetherOrNotTheirAddressesDiffer() {
    try (LocalMemcached server = LocalMemcached.start();
        TcpProxy forwarded = new TcpProxy(server.server())) {
      Server byName = new Server("localhost", server.server().port());
      for (Server other : List.of(byName, forwarded.server())) {
        List<Server> both = List.of(server.server(), other);
        String refusal = server.address() + " and " + other + " are one server";
        assertThatThrownBy(() -> DuplicateServers.refuse(both, settings))
            .hasMessageStartingWith(refusal);
        assertThatThrownBy(() -> ServerPool.probe(both, settings)).hasMessageStartingWith(refusal);
      }
    }
  }

  @Test
  void twoServersWithTheSameHistoryAreToldApart() {
    try (LocalMemcached one = LocalMemcached.start();
        LocalMemcached other = LocalMemcached.start()) {
      assertThat(DuplicateServers.shareCounters(one.server(), other.server(), settings)).isFalse();
      assertThat(DuplicateServers.shareCounters(other.server(), one.server(), settings)).isFalse();
    }
  }
}
