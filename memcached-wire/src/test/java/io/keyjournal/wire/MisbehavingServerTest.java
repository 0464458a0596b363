package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static io.keyjournal.wire.ScriptedServer.HANG_UP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MisbehavingServerTest {
  private static final String CRAWL = "lru_crawler";
  private static final String LISTED = "key=secret exp=1100 la=1 cas=7 fetch=no cls=1 size=70\n";

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(
            "version", "HTTP/1.1 400 Bad Pipeline.Request\r\n", "answered version with something"),
        arguments("version", "ERROR Too many open connections\r\n", "limit of connections"),
        arguments("version", "VERSION 1.5.22 Ubuntu\r\n", "too old: it is 1.5.22, and"),
        arguments("version", "VERSION 1.6.12\r\n", "needs 1.6.13 or later"),
        arguments("stats", "STAT pid 1\r\nEND\r\n", "its stats lack time"),
        arguments("stats", "STAT time soon\r\nEND\r\n", "a number that cannot be read"),
        arguments("stats", "STAT a 1\r\n".repeat(20_000), "answered stats with"),
        arguments("stats settings", "STAT proxy_enabled yes\r\nEND\r\n", "is a proxy"),
        arguments("mg", HANG_UP, "it closed the connection"),
        arguments("mg", "VA 9 f0 t1 c1\r\nsecret" + HANG_UP, "it closed the connection"),
        arguments("mg", "VA 1000000000 f0 t1 c1\r\n" + HANG_UP, "it closed the connection"),
        arguments("mg", "VA 2 f0 t1 c1\r\nsecret\r\n", "not as long as it said"),
        arguments("mg", "VA -1 f0 t1 c1\r\n", "an item that cannot be read"),
        arguments("mg", "VA 4294967297 f0 t1 c1\r\nx\r\n", "an item that cannot be read"),
        arguments("mg", "VA 1 f4294967296 t1 c1\r\nx\r\n", "an item that cannot be read"),
        arguments("mg", "VA 1 f0 c1\r\nx\r\n", "an item that cannot be read"),
        arguments("mg", "VA 1 fx t1 c1\r\nx\r\n", "a number that cannot be read"),
        arguments("mg", "secret\r\n", "answered mg with something unknown"),
        arguments("mg", "SERVER_ERROR \u001b[2J\r\n", "SERVER_ERROR \\x1b[2J"),
        arguments("mg", "secret".repeat(5000), "a line of over 8192 bytes"),
        arguments("add", "CLIENT_ERROR bad data chunk\r\n", "bad data chunk"),
        arguments(CRAWL, LISTED + HANG_UP, "it closed the connection"),
        arguments(CRAWL, LISTED + "EN" + HANG_UP, "it closed the connection"),
        arguments(CRAWL, LISTED + "ERROR locked try again later\r\n", "later, and no END"),
        arguments(CRAWL, LISTED + "secret\nEND\r\n", "answered a crawl with something unknown"),
        arguments(CRAWL, "key=secret%zz exp=-1\nEND\r\n", "a key that cannot be read"),
        arguments(CRAWL, "key=secret%\nEND\r\n", "a key that cannot be read"),
        arguments(CRAWL, "key=" + "k".repeat(251) + " exp=1\nEND\r\n", "a key that cannot be read"),
        arguments(CRAWL, "key=secret cas=1\nEND\r\n", "an item that cannot be read"));
  }

  @ParameterizedTest(name = "{index}: {2}")
  @MethodSource("faults")
  void aFaultIsNamedWithoutKeyOrValue(String command, String reply, String expected)
      throws IOException {
    try (ScriptedServer fake = ScriptedServer.answering(command, reply)) {
      assertThatThrownBy(() -> provoke(fake.server, command))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContainingAll(fake.server.name(), expected)
          .hasMessageNotContainingAny("secret", "\n");
    }
  }

  @Test
  void aDeleteIsUnderstoodAsServersBefore1618AnswerIt() throws IOException {
    List<Outcome> outcomes = new ArrayList<>();
    try (ScriptedServer fake =
            new ScriptedServer(
                line ->
                    line.startsWith("md ")
                        ? (line.startsWith("md b ") ? "NF  O1\r\n" : "")
                        : line.equals("mn") ? "MN\r\n" : null);
        Connection connection = Connection.open(fake.server, DEFAULT)) {
      for (String key : List.of("a", "b", "c")) {
        connection.delete(Key.of(key), (deleted, outcome) -> outcomes.add(outcome));
      }
      connection.await();
    }
    assertThat(outcomes).containsExactly(Outcome.DONE, Outcome.ABSENT, Outcome.DONE);
  }

  private static void provoke(Server server, String command) {
    if (command.equals(CRAWL)) {
      CrawlTest.list(server, DEFAULT);
      return;
    }
    try (Connection connection = Connection.open(server, DEFAULT)) {
      if (command.equals("add")) {
        connection.add(Item.of(Key.of("secret"), 0, Deadline.NEVER, new byte[0]), new Answers());
      } else {
        connection.fetch(Key.of("secret"), new Answers());
      }
      connection.await();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BUSY currently processing crawler request\r\n",
        "ERROR locked try again later\r\n",
        "OK\r\nERROR locked try again later\r\n"
      })
  void aBusyCrawlerIsAskedAgain(String busy) throws IOException {
    Queue<String> replies = new ArrayDeque<>(List.of(busy, busy, "OK\r\n" + LISTED + "END\r\n"));
    try (ScriptedServer fake =
        new ScriptedServer(line -> line.startsWith(CRAWL) ? replies.remove() : null)) {
      assertThat(CrawlTest.list(fake.server, DEFAULT))
          .extracting(Crawl.Entry::key)
          .containsExactly(Key.of("secret"));
    }
  }

  @Test
  void aSilentCrawlIsAwaitedWhileItsServerSaysThatItRuns() throws IOException {
    AtomicBoolean crawling = new AtomicBoolean();
    CompletableFuture<String> listing = new CompletableFuture<>();
    UnaryOperator<String> script =
        line -> {
          if (line.startsWith(CRAWL)) {
            crawling.set(true);
            return listing.join();
          }
          if (line.equals("stats") && crawling.get()) {
            // Longer than the timeout, which would start now if this answer did not count.
            CompletableFuture.delayedExecutor(2200, TimeUnit.MILLISECONDS)
                .execute(() -> listing.complete(LISTED + "END\r\n"));
            return "STAT lru_crawler_running 1\r\nEND\r\n";
          }
          return null;
        };
    try (ScriptedServer fake = new ScriptedServer(script)) {
      assertThat(CrawlTest.list(fake.server, DEFAULT.withTimeout(Duration.ofSeconds(2))))
          .hasSize(1);
    }
  }

  @Test
  void deadlinesAreOnOurClockWhateverTheServersSays() throws IOException {
    long before = System.currentTimeMillis();
    try (ScriptedServer fake = ScriptedServer.answering(CRAWL, LISTED + "END\r\n")) {
      assertThat(CrawlTest.list(fake.server, DEFAULT).get(0).deadline().epochMillis())
          .isBetween(before + 100_000, System.currentTimeMillis() + 100_000);
    }
    try (ScriptedServer fake = ScriptedServer.answering("add", "STORED\r\n");
        Connection connection = Connection.open(fake.server, DEFAULT)) {
      Deadline far = new Deadline(System.currentTimeMillis() + 4_000_000_000L);
      connection.add(Item.of(Key.of("k"), 0, far, new byte[0]), new Answers());
      connection.await();
      assertThat(fake.heard).anyMatch(line -> line.matches("add k 0 400(0999|100[01]) 0"));
    }
  }

  @Test
  void anItemThatExpiredDuringItsLookupIsNotTakenForALongLivedOne() throws IOException {
    try (ScriptedServer fake = ScriptedServer.answering("mg", "VA 0 f0 t4294967295 c1\r\n\r\n");
        Connection connection = Connection.open(fake.server, DEFAULT)) {
      Deadline deadline = connection.get(Key.of("k")).orElseThrow().deadline();
      assertThat(deadline.hasPassed(System.currentTimeMillis())).isTrue();
    }
  }
}
