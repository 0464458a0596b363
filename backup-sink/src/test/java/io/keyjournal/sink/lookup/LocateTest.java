package io.keyjournal.sink.lookup;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keyjournal.api.Location;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.TextClient;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LocateTest {
  @AutoClose private final LocalMemcached usual = LocalMemcached.start();
  @AutoClose private final LocalMemcached strict = LocalMemcached.start("-X", "-C");
  @AutoClose private final TextClient first = new TextClient(usual.server());
  @AutoClose private final TextClient second = new TextClient(strict.server());
  private final Server dead = new Server(Ports.LOOPBACK, Ports.free());
  private final List<Server> pool = List.of(usual.server(), dead, strict.server());

  @Test
  void locateShowsEveryCopyAndWhoDidNotAnswer() {
    first.set("k", 4_294_967_295L, 0, new byte[3]);
    second.set("k", 0, 500, new byte[5]);

    Location result = Locate.run(Key.of("k"), pool, DEFAULT);

    assertThat(result.found())
        .extracting(Location.Copy::server, Location.Copy::size, Location.Copy::flags)
        .containsExactly(tuple(usual.server(), 3, 4_294_967_295L), tuple(strict.server(), 5, 0L));
    assertThat(result.found().get(0).ttl()).isEqualTo(-1);
    assertThat(result.found().get(1).ttl()).isBetween(400L, 500L);
    assertThat(result.unreachable()).extracting(Unreachable::server).containsOnly(dead);
    assertThat(first.ask("mg k h u")).isEqualTo("HD h0");
  }
}
