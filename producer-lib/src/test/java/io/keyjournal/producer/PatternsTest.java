package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.producer.pattern.Counter;
import io.keyjournal.producer.pattern.Namespace;
import io.keyjournal.producer.pattern.PinnedLocator;
import io.keyjournal.producer.pattern.SpreadKey;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.impl.KetamaMemcachedSessionLocator;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass
@CsvSource({"Text, false", "Binary, false", "Binary, true"})
class PatternsTest {
  @AutoClose private final Site site = new Site();
  private final Protocol protocol;
  private final boolean journaled;

  PatternsTest(Protocol protocol, boolean journaled) {
    this.protocol = protocol;
    this.journaled = journaled;
  }

  private MemcachedClient client(List<LocalMemcached> pool, Consumer<XMemcachedClientBuilder> setUp)
      throws IOException {
    String servers = pool.stream().map(LocalMemcached::address).collect(Collectors.joining(" "));
    XMemcachedClientBuilder builder = Site.client(servers, protocol);
    setUp.accept(builder);
    MemcachedClient client = journaled ? site.journal().attach(builder) : builder.build();
    site.own(client::shutdown);
    return client;
  }

  private MemcachedClient sanitisingClient() throws IOException {
    return client(List.of(site.memcached), builder -> builder.setSanitizeKeys(true));
  }

  private List<LocalMemcached> threeServers() {
    return List.of(
        site.memcached, site.own(LocalMemcached.start()), site.own(LocalMemcached.start()));
  }

  private List<Long> itemsOn(List<LocalMemcached> pool) {
    return pool.stream()
        .map(each -> site.own(new TextClient(each.server())).stat("curr_items"))
        .toList();
  }

  @Test
  void aBumpInvalidatesItsOwnNamespaceOnly() throws Exception {
    MemcachedClient client =
        client(List.of(site.memcached), builder -> builder.setKeyProvider(key -> "app:" + key));
    Namespace red = new Namespace(client, "red");
    Namespace blue = new Namespace(client, "blue");
    red.set("id", 0, "r");
    blue.set("id", 0, "b");
    assertThat(red.key("id")).matches("red:[0-9a-f]{16}:id");
    assertThat(red.<String>get(List.of("id", "other"))).isEqualTo(Map.of("id", "r"));
    assertThat(blue.<String>get(List.of("id"))).isEqualTo(Map.of("id", "b"));

    red.bump();

    assertThat(red.<String>get("id")).isNull();
    assertThat(blue.<String>get("id")).isEqualTo("b");
    assertThat(blue.delete("id")).isTrue();
  }

  @Test
  void anOperatorsBumpOrALostVersionRevivesNothingWithKeySanitisingOn() throws Exception {
    Namespace shop = new Namespace(sanitisingClient(), "shop/eu");
    shop.set("a b", 0, "first");
    shop.bump();
    assertThat(shop.<String>get("a b")).isNull();
    shop.set("a b", 0, "second");
    assertThat(shop.<String>get(List.of("a b"))).isEqualTo(Map.of("a b", "second"));

    assertThat(site.stranger().delete(NamespaceVersion.keyOf("shop/eu").toString())).isTrue();

    assertThat(shop.<String>get("a b")).isNull();
  }

  @Test
  void xmemcachedsOwnNamespacesWorkAndTheirVersionIsKnownForOne() throws Exception {
    MemcachedClient client = sanitisingClient();
    client.withNamespace("shop/eu", inside -> inside.set("id", 0, "v"));
    client.invalidateNamespace("shop/eu");
    assertThat(client.<String>withNamespace("shop/eu", inside -> inside.get("id"))).isNull();

    String key = "namespace:shop/eu";
    TextClient stranger = site.stranger();
    byte[] version = stranger.get(key).orElseThrow().value();
    assertThat(
            NamespaceVersion.is(key.getBytes(StandardCharsets.UTF_8), version, 0, version.length))
        .isTrue();
    stranger.delete(key);
    assertThat(client.<String>withNamespace("shop/eu", inside -> inside.get("id"))).isNull();
  }

  @Test
  void sixteenThreadsCountOnAMissingCounterExactly() throws Exception {
    Counter counter = new Counter(sanitisingClient(), "hits", 600);
    ExecutorService threads = Executors.newFixedThreadPool(16);
    site.own(threads::shutdownNow);
    List<Callable<Long>> increments = Collections.nCopies(1600, counter::increment);

    long sum = 0;
    for (Future<Long> count : threads.invokeAll(increments)) {
      sum += count.get();
    }

    assertThat(counter.get()).isEqualTo(1600);
    assertThat(sum).as("each count is given out once").isEqualTo(1600 * 1601 / 2);
  }

  @Test
  void aCounterHasItsWidthAndTtlAndStopsAtZero() throws Exception {
    Counter counter = new Counter(sanitisingClient(), "hits", 600);
    assertThat(counter.get()).isZero();
    assertThat(counter.add(1000)).isEqualTo(1000);

    TextClient.Item item = site.stranger().get("hits").orElseThrow();
    assertThat(item.text()).isEqualTo("1000" + " ".repeat(16));
    assertThat(item.ttl()).isBetween(500L, 600L);
    assertThat(counter.add(-1)).isEqualTo(999);
    assertThat(counter.add(-5000)).isZero();
  }

  @Test
  void aSpreadKeyLandsEvenlyFallsBackAndIsDeletedTogether() throws Exception {
    List<LocalMemcached> pool = threeServers();
    Consumer<XMemcachedClientBuilder> setUp =
        builder -> {
          builder.setSessionLocator(new KetamaMemcachedSessionLocator());
          builder.setKeyProvider(key -> "app:" + key);
          builder.setSanitizeKeys(true);
        };
    MemcachedClient client = client(pool, setUp);
    SpreadKey hot = new SpreadKey(client, "front page");
    SpreadKey elsewhere = new SpreadKey(client(pool, setUp), "front page");

    assertThat(hot.set(600, "html")).isTrue();
    assertThat(itemsOn(pool)).containsExactly(10L, 10L, 10L);
    assertThat(elsewhere.delete()).isTrue();
    assertThat(itemsOn(pool)).containsOnly(0L);
    assertThat(hot.<String>get()).isNull();

    client.set(hot.keys().get(17), 0, "the last copy");
    for (int read = 0; read < 20; read++) {
      assertThat(elsewhere.<String>get()).isEqualTo("the last copy");
    }
  }

  @Test
  void deletingASpreadKeyClearsTheHealthyServersWhileAnotherHangsOrIsGone() throws Exception {
    List<LocalMemcached> pool = threeServers();
    MemcachedClient client =
        client(pool, builder -> builder.setSessionLocator(new KetamaMemcachedSessionLocator()));
    SpreadKey hot = new SpreadKey(client, "front");
    hot.set(600, "html");
    pool.get(0).pause();
    client.setOpTimeout(2000);
    assertThatThrownBy(hot::delete).isInstanceOf(TimeoutException.class);
    assertThat(itemsOn(pool.subList(1, 3))).containsOnly(0L);
    pool.get(0).resume();

    client.setOpTimeout(Site.PATIENCE.toMillis());
    hot.set(600, "html");
    pool.get(0).kill();
    await().atMost(Site.PATIENCE).until(() -> client.getAvailableServers().size() == 2);
    new SpreadKey(client, "front").delete();
    client.getVersions();
    assertThat(itemsOn(pool.subList(1, 3))).containsOnly(0L);
  }

  @Test
  void aPinnedGroupHasItsServerToItselfAndNeverSpills() throws Exception {
    List<LocalMemcached> pool = threeServers();
    PinnedLocator locator =
        new PinnedLocator(
            KetamaMemcachedSessionLocator::new,
            Map.of("Shop:", pool.get(0).address(), "Shop:hot:", pool.get(1).address()));
    MemcachedClient client =
        client(
            pool,
            builder -> {
              builder.setSessionLocator(locator);
              builder.setSanitizeKeys(true);
            });
    for (int i = 0; i < 30; i++) {
      client.set("Shop:" + i, 0, "page");
      client.set("Shop:hot:" + i % 20, 0, "page");
      client.set("session:" + i % 10, 0, "cart");
    }
    assertThat(itemsOn(pool)).containsExactly(30L, 20L, 10L);

    client.flushAll((InetSocketAddress) pool.get(0).server().resolve());
    assertThat(client.get(List.of("Shop:1", "Shop:hot:1", "session:1")))
        .containsOnlyKeys("Shop:hot:1", "session:1");

    pool.get(1).kill();
    await().atMost(Site.PATIENCE).until(() -> client.getAvailableServers().size() == 2);
    assertThatThrownBy(() -> client.set("Shop:hot:1", 0, "page"))
        .isInstanceOf(MemcachedException.class);
  }
}
