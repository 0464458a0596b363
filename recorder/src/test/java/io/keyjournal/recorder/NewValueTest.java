package io.keyjournal.recorder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TextClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NewValueTest {
  @Test
  void isWhatMemcachedMakesOfAnUpdate() {
    byte[] x = {'x'};
    Map<String, NewValue> updates =
        Map.of(
            "append k 0 0 1\r\nx", NewValue.appended(x),
            "prepend k 0 0 1\r\nx", NewValue.prepended(x),
            "incr k 95", NewValue.incremented(95, 0),
            "decr k 95", NewValue.decremented(95, 0));
    try (LocalMemcached memcached = LocalMemcached.start();
        TextClient client = new TextClient(memcached.server())) {
      for (String old : List.of("5", "100", "7  ", "18446744073709551615")) {
        updates.forEach(
            (command, value) -> {
              client.set("k", 7, 0, old.getBytes(UTF_8));
              client.ask(command);
              CacheItem expected =
                  value
                      .after(Optional.of(new CacheItem(old.getBytes(UTF_8), 7, 0, 1)))
                      .orElseThrow();
              TextClient.Item held = client.get("k").orElseThrow();
              // Whether memcached pads a counter depends on who else is reading it.
              assertThat(new String(expected.value(), UTF_8).strip())
                  .isEqualTo(held.text().strip());
              assertThat((long) expected.flags()).isEqualTo(held.flags());
            });
      }
    }
  }
}
