package io.keyjournal.server.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.sink.restore.Placement;
import io.keyjournal.testkit.TextClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.junit.jupiter.api.Test;

class LocatorsTest {
  @Test
  void everyLocatorPlacesKeysWhereARealClientPutsThem() throws Exception {
    try (LocalMemcached one = LocalMemcached.start();
        LocalMemcached two = LocalMemcached.start();
        LocalMemcached three = LocalMemcached.start()) {
      List<Server> servers =
          List.of(two.server(), new Server("localhost", one.server().port()), three.server());
      for (String name : Locators.NAMES.split(", ", 0)) {
        List<String> keys =
            IntStream.range(0, 60).mapToObj(n -> n * 7919 + ":clé:" + name).toList();
        storeThroughXmemcached(name, servers, keys);

        Placement placement = Locators.placement(name, servers);
        Map<Server, List<String>> placed =
            keys.stream().collect(Collectors.groupingBy(key -> placement.locate(Key.of(key))));
        assertThat(placed).as(name).hasSize(3);
        placed.forEach(
            (server, theirs) -> {
              try (TextClient client = new TextClient(server)) {
                assertThat(theirs).as(name).allMatch(key -> client.get(key).isPresent());
              }
            });
      }
    }
  }

  private static void storeThroughXmemcached(
      String locator, List<Server> servers, List<String> keys) throws Exception {
    XMemcachedClientBuilder builder =
        new XMemcachedClientBuilder(String.join(" ", Results.texts(servers)));
    builder.setSessionLocator(Locators.locator(locator));
    builder.setOpTimeout(60_000);
    MemcachedClient client = builder.build();
    try {
      for (String key : keys) {
        client.set(key, 0, "v");
      }
    } finally {
      client.shutdown();
    }
  }
}
