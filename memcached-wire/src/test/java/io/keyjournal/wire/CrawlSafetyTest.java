package io.keyjournal.wire;

import static io.keyjournal.wire.ConnectionSettings.DEFAULT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TextClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The ways in which a crawl could hurt a server. */
class CrawlSafetyTest {
  private static final String LISTED = "key=k exp=-1 cas=1 size=70\n";

  /** Gives up on a crawl at once, then waits to be stopped. */
  public static void main(String[] arguments) throws InterruptedException {
    Crawl.start(Server.parse(arguments[0]), DEFAULT, Progress.NONE).close();
    System.out.println("closed");
    Thread.sleep(60_000);
  }

  @Test
  void neitherCloseNorSigtermHangsUpBeforeTheEnd() throws Exception {
    try (ScriptedServer fake = ScriptedServer.answering("lru_crawler", LISTED);
        ChildProcess crawler =
            ChildProcess.start("crawler", Jvm.command(getClass(), fake.server.name()))) {
      crawler.await(() -> crawler.output().contains("closed"));
      crawler.signal("TERM");
      assertThat(crawler.process().waitFor(500, TimeUnit.MILLISECONDS)).isFalse();

      // More than the sockets can hold, so this returns only if it is read.
      fake.send(LISTED.repeat(500_000) + "END\r\n");
      assertThat(crawler.process().waitFor(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  @Test
  void anotherProcesssStalledCrawlIsWaitedOutWithoutAsking() throws IOException {
    try (LocalMemcached memcached = LocalMemcached.start("-t", "1");
        TextClient app = new TextClient(memcached.server());
        Socket other = new Socket()) {
      for (int i = 0; i < 40_000; i++) {
        app.setQuietly(":".repeat(200) + i, 0, 0, new byte[1]);
      }
      app.sync();
      other.setReceiveBufferSize(4096);
      other.connect(memcached.server().resolve());
      BufferedReader dump =
          new BufferedReader(new InputStreamReader(other.getInputStream(), US_ASCII));
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                other.getOutputStream().write("lru_crawler metadump hash\r\n".getBytes(US_ASCII));
                return !dump.readLine().startsWith("BUSY");
              });

      assertThatThrownBy(() -> Crawl.start(memcached.server(), DEFAULT, cancelledAfter(5)))
          .isInstanceOf(CancelledException.class);
      assertThat(app.stat("lru_crawler_running")).as("its only worker still answers").isOne();

      assertThat(dump.lines().anyMatch("END"::equals)).isTrue();
      assertThat(CrawlTest.list(memcached.server(), DEFAULT)).hasSize(40_000);
    }
  }

  private static Progress cancelledAfter(int questions) {
    AtomicInteger left = new AtomicInteger(questions);
    return () -> left.decrementAndGet() < 0;
  }
}
