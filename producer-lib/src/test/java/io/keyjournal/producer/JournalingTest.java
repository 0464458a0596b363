package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.core.Deadline;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TextClient;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.TextCommandFactory;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.impl.RoundRobinMemcachedSessionLocator;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JournalingTest {
  @AutoClose private final Site site = new Site();
  private final KeyJournal journal = site.journal();

  @Test
  void anEventHasTheWireKeyDeadlineSizeAndSource() throws Exception {
    XMemcachedClientBuilder builder = Site.client(site.memcached.address(), Protocol.Text);
    builder.setKeyProvider(key -> "p:" + key);
    builder.setSanitizeKeys(true);
    MemcachedClient cache = journal.attach(builder);
    long before = System.currentTimeMillis();
    int in45Days = (int) (before / 1000 + 45 * 86_400);

    cache.set("a b:é", 600, "héllo");
    cache.set("never", 0, "");
    cache.set("far", in45Days, "x");
    cache.set("1970", 2_592_001, "x");

    List<Command> events = site.newCommands(journal);
    Command first = events.get(0);
    assertThat(first.key()).hasToString("p%3Aa+b%3A%C3%A9");
    assertThat(site.stranger().get(first.key().toString()).orElseThrow().text()).isEqualTo("héllo");
    assertThat(first.size()).isEqualTo(6);
    assertThat(first.source()).isEqualTo("shop");
    assertThat(first.deadline().epochMillis())
        .isBetween(before + 600_000, System.currentTimeMillis() + 600_000);
    assertThat(events.subList(1, 4))
        .extracting(Command::deadline)
        .containsExactly(
            Deadline.NEVER, new Deadline(in45Days * 1000L), new Deadline(2_592_001_000L));
    assertThat(builder.getCommandFactory()).isInstanceOf(TextCommandFactory.class);
  }

  @Test
  void anEventNamesTheServerThatHasTheItemWhateverTheLocator() throws Exception {
    LocalMemcached second = site.own(LocalMemcached.start());
    XMemcachedClientBuilder builder =
        Site.client(site.memcached.address() + " " + second.address(), Protocol.Text);
    builder.setSessionLocator(new RoundRobinMemcachedSessionLocator());
    MemcachedClient cache = journal.attach(builder);
    for (int i = 0; i < 20; i++) {
      cache.set("k" + i, 0, "v");
    }

    TextClient onSecond = site.own(new TextClient(second.server()));
    assertThat(onSecond.stat("curr_items")).isEqualTo(10);
    assertThat(site.newCommands(journal))
        .hasSize(20)
        .allMatch(
            event ->
                onSecond.get(event.key().toString()).isPresent()
                    == event.server().equals(second.address()));
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void aCallThatChangedNothingIsNotJournaledButADeleteThatMissedIs(Protocol protocol)
      throws Exception {
    MemcachedClient cache = site.attach(journal, protocol);
    site.stranger().set("here", 0, "old");

    assertThat(cache.add("here", 60, "new")).isFalse();
    assertThat(cache.cas("here", 60, "new", 987_654L)).isFalse();
    assertThat(cache.cas("gone", 60, "new", 1L)).isFalse();
    assertThat(cache.replace("gone", 60, "new")).isFalse();
    assertThat(cache.append("gone", "new")).isFalse();
    assertThat(cache.touch("gone", 60)).isFalse();
    cache.addWithNoReply("here", 60, "new");
    cache.replaceWithNoReply("gone", 60, "new");
    assertThat(cache.delete("gone")).isFalse();

    assertThat(site.newSummaries(journal)).containsExactly("DELETE gone");
    assertThat(cache.<String>get("here")).isEqualTo("old");
  }

  @Test
  void aDeleteWithAWrongCasIsNotJournaled() throws Exception {
    site.stranger().set("k", 0, "v");
    assertThat(site.attach(journal, Protocol.Binary).delete("k", 987_654L, 60_000L)).isFalse();
    assertThat(site.newEvents(journal)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void aSetThatIsTooLargeAndATouchToThePastAreDeletes(Protocol protocol) throws Exception {
    MemcachedClient cache = site.attach(journal, protocol);
    cache.getTranscoder().setCompressionThreshold(Integer.MAX_VALUE);
    TextClient stranger = site.stranger();
    stranger.set("a", 0, "old");
    stranger.set("b", 0, "old");

    assertThatThrownBy(() -> cache.set("a", 0, new byte[1 << 20]))
        .isInstanceOf(MemcachedException.class);
    cache.touch("b", 2_592_001);

    assertThat(stranger.get("a")).isEmpty();
    assertThat(stranger.get("b")).isEmpty();
    assertThat(site.newSummaries(journal)).containsExactly("DELETE a", "DELETE b");
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void aCounterThatAnIncrementCreatesHasItsDeadline(Protocol protocol) throws Exception {
    assertThat(site.attach(journal, protocol).incr("n", 1, 5, 60_000, 600)).isEqualTo(5);
    assertThat(site.newCommands(journal))
        .singleElement()
        .matches(event -> event.deadline().isCloseTo(Deadline.ofTtl(600, event.time())));
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void closingDeliversAFloodOfNoreplyCallsInTheirOrder(Protocol protocol) throws Exception {
    MemcachedClient cache = site.attach(journal, protocol);
    int calls = 60_000;
    for (int i = 0; i < calls; i++) {
      cache.setWithNoReply("k", 0, "x".repeat(i % 50));
    }
    journal.close();

    assertThat(cache.isShutdown()).isTrue();
    assertThat(site.newEvents().stream().map(event -> ((Command) event).size()).toList())
        .isEqualTo(IntStream.range(0, calls).map(i -> i % 50).boxed().toList());
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void aDelayedFlushIsJournaledAgainOnceItIsDue(Protocol protocol) throws Exception {
    MemcachedClient cache = site.attach(journal, protocol);
    TextClient stranger = site.stranger();
    stranger.set("k", 0, "v");
    cache.flushAll(2, 60_000L);

    List<Event> events = new ArrayList<>();
    await()
        .atMost(Site.PATIENCE)
        .until(() -> events.addAll(site.newEvents(journal)) && events.size() == 2);
    Marker.Flush announced = (Marker.Flush) events.get(0);
    Marker.Flush struck = (Marker.Flush) events.get(1);
    assertThat(announced.due()).isEqualTo(announced.time() + 2000);
    assertThat(struck.due()).isEqualTo(struck.time()).isGreaterThan(announced.due() - 100);
    await().atMost(Site.PATIENCE).until(() -> stranger.get("k").isEmpty());
  }

  @Test
  void closingBeforeADelayedFlushIsDueDeclaresAGap() throws Exception {
    site.attach(journal, Protocol.Text).flushAllWithNoReply(3600);
    journal.close();
    assertThat(site.newEvents()).extracting(Site::summary).containsExactly("Flush", "Gap");
  }

  @Test
  void aFlushThatTheServerRefusesIsNotJournaled() throws Exception {
    LocalMemcached refusing = site.own(LocalMemcached.start("-F"));
    journal.attach(Site.client(refusing.address(), Protocol.Text)).flushAll();
    assertThat(site.newEvents(journal)).isEmpty();
  }

  @Test
  void aFlushMayWaitForEver() throws Exception {
    site.attach(journal, Protocol.Text).deleteWithNoReply("k");

    assertThat(journal.flush(ChronoUnit.FOREVER.getDuration())).isTrue();
    assertThat(site.newEvents()).extracting(Site::summary).containsExactly("DELETE k");
  }

  @Test
  void includeAndExcludeChooseTheKeys() throws Exception {
    KeyJournal narrow =
        site.own(site.library().include("Shop.*").include("cfg:*").exclude("*.tmp").build());
    MemcachedClient cache = site.attach(narrow, Protocol.Text);
    for (String key : List.of("Shop.1", "Shop.1.tmp", "cfg:a", "other")) {
      cache.setWithNoReply(key, 0, "v");
      assertThat(cache.<String>get(key)).isEqualTo("v");
    }
    assertThat(site.newSummaries(narrow)).containsExactly("SET Shop.1", "SET cfg:a");
  }
}
