package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Marker;
import io.keyjournal.testkit.TcpProxy;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.utils.AddrUtil;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MemcachedFaultsTest {
  @AutoClose private final Site site = new Site();
  private final KeyJournal journal = site.journal();
  private final TcpProxy network = site.own(new TcpProxy(site.memcached.server()));

  private MemcachedClient throughProxy(Protocol protocol) throws Exception {
    MemcachedClient cache = journal.attach(Site.client(network.server().name(), protocol));
    cache.get("connected");
    return cache;
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void aWriteThatTimesOutIsJournaledAndAgainWhenItLands(Protocol protocol) throws Exception {
    MemcachedClient cache = throughProxy(protocol);
    network.stall();

    assertThatThrownBy(() -> cache.set("k", 0, "late", 200L))
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining(network.server().name());
    assertThat(site.newSummaries(journal)).containsExactly("SET k?");

    network.heal();
    assertThat(cache.<String>get("k")).isEqualTo("late");
    assertThat(site.newSummaries(journal)).containsExactly("SET k");
  }

  @ParameterizedTest
  @EnumSource(names = {"Text", "Binary"})
  void aNoreplySetHoldsNoValueWhileItsReplyIsAwaited(Protocol protocol) throws Exception {
    MemcachedClient cache = throughProxy(protocol);
    network.stall();
    byte[] value = new byte[1000];
    WeakReference<byte[]> sent = new WeakReference<>(value);
    cache.setWithNoReply("k", 0, value);
    value = null;

    // The client's own thread may still be writing the command.
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () -> {
              System.gc();
              assertThat(sent.get()).isNull();
            });
    network.heal();
    assertThat(site.newCommands(journal)).singleElement().returns(1000, Command::size);
  }

  @Test
  void anInterruptedWriteIsOfUnknownOutcome() throws Exception {
    MemcachedClient cache = throughProxy(Protocol.Text);
    network.stall();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> cache.delete("k")).isInstanceOf(InterruptedException.class);
    assertThat(site.newSummaries(journal)).containsExactly("DELETE k?");
  }

  @Test
  void noreplyCallsOnALostConnectionAreOfUnknownOutcome() throws Exception {
    MemcachedClient cache = throughProxy(Protocol.Text);
    network.stall();
    cache.deleteWithNoReply("a");
    cache.setWithNoReply("b", 0, "v");
    network.cut();

    await().atMost(Site.PATIENCE).until(() -> journal.stats().delivered() == 2);
    assertThat(site.newCommands(journal))
        .allMatch(event -> event.server().equals(network.server().name()))
        .extracting(Site::summary)
        .containsExactly("DELETE a?", "SET b?");
  }

  @Test
  void aFlushWithoutAnAnswerIsAGap() throws Exception {
    MemcachedClient cache = throughProxy(Protocol.Text);
    cache.setOpTimeout(200);
    network.stall();
    assertThatThrownBy(cache::flushAll).isInstanceOf(TimeoutException.class);

    await().atMost(Site.PATIENCE).until(() -> journal.stats().gaps() == 1);
    assertThat(site.newSummaries(journal)).containsExactly("Gap");
  }

  @Test
  void aFlushOfAllServersIsJournaledForThoseThatAreDownAndAFlushOfOneIsNot() throws Exception {
    LocalMemcached dying = site.own(LocalMemcached.start());
    String neverUp = Ports.LOOPBACK + ":" + Ports.free();
    List<String> servers = List.of(site.memcached.address(), dying.address(), neverUp);
    XMemcachedClientBuilder builder = Site.client(String.join(" ", servers), Protocol.Text);
    MemcachedClient cache = journal.attach(builder);
    dying.kill();
    await().atMost(Site.PATIENCE).until(() -> cache.getAvailableServers().size() == 1);

    cache.flushAll((InetSocketAddress) site.memcached.server().resolve());
    assertThat(site.newEvents(journal)).hasSize(1);
    cache.flushAll();
    assertThat(site.newEvents(journal))
        .extracting(event -> ((Marker.Flush) event).server())
        .containsExactlyInAnyOrderElementsOf(servers);
  }

  @Test
  void aDeleteThatReachesNoServerIsJournaled() throws Exception {
    MemcachedClient cache = site.attach(journal, Protocol.Text);
    site.memcached.kill();
    await().atMost(Site.PATIENCE).until(() -> cache.getAvailableServers().isEmpty());

    assertThatThrownBy(() -> cache.delete("k")).isInstanceOf(MemcachedException.class);

    assertThat(site.newCommands(journal))
        .singleElement()
        .returns("DELETE k?", Site::summary)
        .returns("", Command::server);
  }

  @Test
  void inFailureModeAnEventNamesTheStandbyThatTookTheWrite() throws Exception {
    LocalMemcached standby = site.own(LocalMemcached.start());
    XMemcachedClientBuilder builder =
        new XMemcachedClientBuilder(
            AddrUtil.getAddressMap(site.memcached.address() + "," + standby.address()));
    builder.setFailureMode(true);
    builder.setOpTimeout(Site.PATIENCE.toMillis());
    MemcachedClient cache = journal.attach(builder);
    cache.set("k", 0, "main");
    site.memcached.kill();
    await()
        .atMost(Site.PATIENCE)
        .until(() -> cache.getConnector().getSessionSet().stream().allMatch(Session::isClosed));

    cache.set("k", 0, "standby");

    assertThat(site.newCommands(journal))
        .allMatch(Command::certain)
        .extracting(Command::server)
        .containsExactly(site.memcached.address(), standby.address());
  }
}
