package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrawlTest {
  @AutoClose private final LocalMemcached memcached = LocalMemcached.start();
  @AutoClose private final TextClient app = new TextClient(memcached.server());

  static List<Crawl.Entry> list(Server server, ConnectionSettings settings) {
    List<Crawl.Entry> entries = new ArrayList<>();
    try (Crawl crawl = Crawl.start(server, settings, Progress.NONE)) {
      crawl.forEach(entries::add);
    }
    return entries;
  }

  private void fill(int count) {
    for (int i = 0; i < count; i++) {
      app.setQuietly("k".repeat(200) + i, 0, 0, new byte[1]);
    }
    app.sync();
  }

  @Test
  void anEmptyServerListsNothing() {
    assertThat(list(memcached.server(), DEFAULT)).isEmpty();
  }

  @Test
  void keysAreListedByteForByte() throws IOException {
    List<Key> keys = new ArrayList<>();
    for (String name : List.of("a+b", "a%2Bb", "x/y#z", "clé", "<b>x</b>", "a*b", "END", "a b\n")) {
      keys.add(Key.of(name));
    }
    keys.add(Key.wrap(new byte[] {0, -1, -128}));
    keys.add(Key.of(" ".repeat(250)));
    for (Key key : keys) {
      BinaryClient.set(memcached.server(), key);
    }
    assertThat(list(memcached.server(), DEFAULT))
        .extracting(Crawl.Entry::key)
        .containsExactlyInAnyOrderElementsOf(keys);
  }

  @Test
  void anEntryHasTheItemsDeadlineCasAndSize() {
    long due = System.currentTimeMillis() / 1000 + 45 * 86_400;
    app.set("k", due, "12345");
    Crawl.Entry entry = list(memcached.server(), DEFAULT).get(0);
    assertThat(entry.deadline())
        .isBetween(new Deadline((due - 10) * 1000), new Deadline((due + 10) * 1000));
    assertThat(entry.cas()).isEqualTo(app.get("k").orElseThrow().cas());
    assertThat(entry.size()).isEqualTo(5);
  }

  @Test
  void anIdleReaderHoldsNeitherTheServerNorTheNextCrawl() {
    fill(50_000);
    try (Crawl idle = Crawl.start(memcached.server(), DEFAULT, Progress.NONE)) {
      List<Crawl.Entry> second = list(memcached.server(), DEFAULT);
      assertThat(second).hasSize(50_000);
      List<Key> first = new ArrayList<>();
      idle.forEach(entry -> first.add(entry.key()));
      assertThat(first).hasSize(50_000);
    }
  }

  @Test
  void crawlsUnderTwoNamesOfOneServerAreAllWhole() {
    fill(20_000);
    List<Server> names =
        IntStream.range(0, 4)
            .mapToObj(
                i -> new Server(i % 2 == 0 ? "localhost" : "127.0.0.1", memcached.server().port()))
            .toList();
    assertThat(Parallel.map(names, name -> list(name, DEFAULT).size()))
        .containsExactly(20_000, 20_000, 20_000, 20_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-X", "-o no_lru_crawler"})
  void aForbiddenCrawlNamesTheOption(String option) {
    try (LocalMemcached closed = LocalMemcached.start(option.split(" "))) {
      assertThatThrownBy(() -> list(closed.server(), DEFAULT))
          .isInstanceOf(CrawlForbiddenException.class)
          .hasMessageEndingWith(option);
    }
  }
}
