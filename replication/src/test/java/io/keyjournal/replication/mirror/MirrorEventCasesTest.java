package io.keyjournal.replication.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.journal.Changes;
import io.keyjournal.journal.EventCases;
import io.keyjournal.schemas.Event;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.RateLimit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A standby keeps a value that its source lacks only if that value stands. */
class MirrorEventCasesTest {
  private static final Server OTHER = Server.parse("127.0.0.1:1");

  @AutoClose private final LocalMemcached source = LocalMemcached.start();
  @AutoClose private final LocalMemcached standby = LocalMemcached.start();
  @AutoClose private final TextClient app = new TextClient(source.server());
  @AutoClose private final TextClient spare = new TextClient(standby.server());

  @AutoClose
  private final MirroredPair pair =
      new MirroredPair(
          source.server(),
          standby.server(),
          new MirrorRequest(
              Map.of(source.server(), standby.server()),
              Map.of(),
              KeyFilter.ALL,
              MirrorRequest.Mode.FOLLOW,
              0,
              ConnectionSettings.DEFAULT),
          RateLimit.NONE,
          new MirrorCounts());

  @ParameterizedTest
  @MethodSource("io.keyjournal.journal.EventCases#all")
  void follows(EventCases.Case row) {
    app.set("k", EventCases.TTL, "v");
    round(List.of());
    assertThat(spare.get("k")).isPresent();
    app.delete("k");

    round(
        row.events()
            .apply(
                new EventCases.Subject(
                    Key.of("k"),
                    source.address(),
                    OTHER.name(),
                    new Run(1, 1),
                    1,
                    System.currentTimeMillis())));

    Optional<Long> ttl = spare.get("k").map(TextClient.Item::ttl);
    if (row.verdict() == EventCases.Verdict.STANDS) {
      assertThat(ttl.orElseThrow()).isBetween(row.ttl() - 60L, row.ttl() + 2L);
    } else {
      assertThat(ttl).isEmpty();
    }
  }

  private void round(List<Event> events) {
    ServerDirectory sources = new ServerDirectory(List.of(source.server(), OTHER));
    try (Changes changes = new Changes(sources, KeyFilter.ALL)) {
      events.forEach(event -> changes.accept(0, event));
      pair.follow(changes, Progress.NONE);
    }
    assertThat(pair.stop()).isEmpty();
  }
}
