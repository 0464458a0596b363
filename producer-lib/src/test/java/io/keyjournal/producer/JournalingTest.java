package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.schemas.Command;
import io.keyjournal.testkit.TextClient;
import java.time.temporal.ChronoUnit;
import java.util.List;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.TextCommandFactory;
import net.rubyeye.xmemcached.impl.RoundRobinMemcachedSessionLocator;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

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

  @Test
  void aDeleteWithAWrongCasIsNotJournaled() throws Exception {
    site.stranger().set("k", 0, "v");
    assertThat(site.attach(journal, Protocol.Binary).delete("k", 987_654L, 60_000L)).isFalse();
    assertThat(site.newEvents(journal)).isEmpty();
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
