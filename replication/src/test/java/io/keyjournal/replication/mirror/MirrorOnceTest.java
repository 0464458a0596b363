package io.keyjournal.replication.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Lease;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.replication.mirror.MirrorRequest.Mode;
import io.keyjournal.testkit.TextClient;
import io.keyjournal.wire.ConnectionSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MirrorOnceTest {
  @AutoClose private final LocalMemcached source = LocalMemcached.start("-I", "2m");
  @AutoClose private final LocalMemcached standby = LocalMemcached.start("-m", "256");
  @AutoClose private final TextClient old = new TextClient(source.server());
  @AutoClose private final TextClient fresh = new TextClient(standby.server());
  private final Map<Server, Server> pair = Map.of(source.server(), standby.server());

  private static MirrorRequest request(Map<Server, Server> standbys, Mode mode) {
    return new MirrorRequest(
        standbys, Map.of(), KeyFilter.ALL, mode, 0, ConnectionSettings.DEFAULT);
  }

  private static MirrorStatus run(MirrorRequest request) {
    return new Mirror(request, Optional.empty()).run(Progress.NONE);
  }

  @Test
  void copiesBytesFlagsAndDeadlinesButNoLeaseOrNamespaceVersion() {
    byte[] large = new byte[1_000_000];
    new Random(1).nextBytes(large);
    old.set("large", 4_294_967_295L, 0, large);
    old.set("empty", 9, System.currentTimeMillis() / 1000 + 45 * 86_400, new byte[0]);
    old.set("lease", Lease.FLAGS, 0, Lease.newValue());
    old.set(NamespaceVersion.keyOf("shop").toString(), 0, NamespaceVersion.draw());
    for (int i = 0; i < 20_000; i++) {
      old.setQuietly("k" + i, i, 5000, new byte[i % 100]);
    }
    old.sync();

    MirrorStatus result = run(request(pair, Mode.ONCE));

    assertThat(result.copied()).isEqualTo(20_002).isEqualTo(fresh.stat("curr_items"));
    assertThat(result.isPartial()).isFalse();
    for (String key : List.of("large", "empty", "k0", "k19999")) {
      TextClient.Item copy = fresh.get(key).orElseThrow();
      TextClient.Item original = old.get(key).orElseThrow();
      assertThat(copy.value()).isEqualTo(original.value());
      assertThat(copy.flags()).isEqualTo(original.flags());
      assertThat(copy.ttl()).isBetween(original.ttl() - 3, original.ttl() + 3);
    }
    assertThat(fresh.get("large").orElseThrow().ttl()).isEqualTo(-1);
    assertThat(old.ask("mg k0 h u")).isEqualTo("HD h0");
  }

  @Test
  void aRerunReplacesValuesAndNamesWhatDoesNotFit() {
    for (String key : List.of("changed", "grown", "own")) {
      fresh.set(key, 0, "earlier");
    }
    String version = NamespaceVersion.keyOf("shop").toString();
    fresh.set(version, 0, NamespaceVersion.draw());
    old.set(version, 0, NamespaceVersion.draw());
    old.set("changed", 0, "later");
    old.set("grown", 0, 0, new byte[1_500_000]);

    MirrorStatus result = run(request(pair, Mode.ONCE));

    assertThat(result.isPartial()).isTrue();
    assertThat(result.rejections())
        .singleElement()
        .matches(named -> named.key().equals(Key.of("grown")) && named.reason().contains("-I"));
    assertThat(fresh.get("changed").orElseThrow().text()).isEqualTo("later");
    assertThat(fresh.get("grown")).isEmpty();
    assertThat(fresh.get(version)).isEmpty();
    assertThat(fresh.get("own")).isPresent();
  }

  @Test
  void aFillKeepsWhatAppsWroteAndTakesOnlyMatches() {
    for (String key : List.of("a:1", "a:2", "b:1")) {
      old.set(key, 0, "old");
    }
    fresh.set("a:1", 0, "live");

    MirrorStatus result =
        run(
            new MirrorRequest(
                pair, Map.of(), KeyFilter.of("a:*"), Mode.FILL, 1000, ConnectionSettings.DEFAULT));

    assertThat(List.of(result.copied(), result.present())).containsExactly(1L, 1L);
    assertThat(fresh.get("a:1").orElseThrow().text()).isEqualTo("live");
    assertThat(fresh.get("b:1")).isEmpty();
  }

  @Test
  void aStandbyInUseIsNotOverwritten() {
    old.set("cart", 0, "old");
    fresh.set("cart", 0, "live");
    CompletableFuture<MirrorStatus> mirror =
        CompletableFuture.supplyAsync(() -> run(request(pair, Mode.ONCE)));
    while (!mirror.isDone()) {
      fresh.set("other", 0, "busy");
    }
    assertThatThrownBy(mirror::join).hasCauseInstanceOf(MirrorStoppedException.class);
    assertThat(fresh.get("cart").orElseThrow().text()).isEqualTo("live");
  }

  @Test
  void oneServerDownIsPartialAndAllDownIsAFailure() {
    old.set("k", 0, "v");
    Server dead = new Server(Ports.LOOPBACK, Ports.free());
    try (LocalMemcached spare = LocalMemcached.start()) {
      MirrorStatus result =
          run(request(Map.of(source.server(), standby.server(), dead, spare.server()), Mode.ONCE));
      assertThat(result.copied()).isEqualTo(1);
      assertThat(result.problems()).singleElement().asString().contains(dead.name());
    }
    assertThatThrownBy(() -> run(request(Map.of(source.server(), dead), Mode.ONCE)))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(dead.name());
  }

  @Test
  void aStandbyThatIsTooSmallIsNamed() {
    for (int i = 0; i < 500; i++) {
      old.set("k" + i, 0, 0, new byte[10_000]);
    }
    try (LocalMemcached small = LocalMemcached.start("-m", "2")) {
      MirrorStatus result = run(request(Map.of(source.server(), small.server()), Mode.ONCE));
      assertThat(result.problems()).singleElement().asString().contains("too small: it evicted");
    }
  }

  @Test
  void aStandbyWithNoMemoryForAValueLosesTheOlderOne() {
    old.set("grown", 0, 0, new byte[1_000_000]);
    try (LocalMemcached small = LocalMemcached.start("-m", "2", "-M");
        TextClient full = new TextClient(small.server())) {
      full.set("grown", 0, "earlier");
      full.set("filler", 0, 0, new byte[1_000_000]);

      MirrorStatus result = run(request(Map.of(source.server(), small.server()), Mode.ONCE));

      assertThat(result.rejections())
          .extracting(MirrorStatus.Rejection::reason)
          .containsExactly("the server is out of memory");
      assertThat(full.get("grown")).isEmpty();
    }
  }

  @Test
  void senselessRequestsAreRefused() {
    Server itself = new Server("localhost", source.server().port());
    Server other = new Server(Ports.LOOPBACK, Ports.free());
    assertThatThrownBy(() -> request(Map.of(source.server(), itself), Mode.ONCE))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("both a source and a standby");
    assertThatThrownBy(
            () ->
                request(
                    Map.of(source.server(), standby.server(), other, standby.server()), Mode.ONCE))
        .hasMessageContaining("a standby of its own");
    assertThatThrownBy(() -> run(request(pair, Mode.FOLLOW))).hasMessageContaining("--kafka");
  }
}
