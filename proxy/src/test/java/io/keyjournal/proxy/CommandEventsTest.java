package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.ints;
import static io.keyjournal.proxy.RawClient.packet;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.recorder.contract.ScriptedSink;
import io.keyjournal.recorder.contract.WriterSite;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The events of commands that the library does not have, and so no contract covers. */
class CommandEventsTest {
  @AutoClose private final WriterSite site = new WriterSite();

  private List<Event> events(TestProxy proxy) {
    assertThat(proxy.server.recorder().deliveredWithin(WriterSite.PATIENCE).join()).isTrue();
    return site.newEvents();
  }

  @Test
  void readsThatChangeAnItemAreJournaled() throws IOException {
    TestProxy proxy = site.own(new TestProxy(site));
    site.stranger().set("a", 0, "1");

    site.own(proxy.connect())
        .send("gat 60 a none\r\nmg a N60\r\nmg b N60\r\nma a T60\r\nmd a I\r\nmg a v\r\nmn\r\n")
        .through("MN\r\n");

    assertThat(events(proxy))
        .map(WriterSite::summary)
        .containsExactly("TOUCH a", "UPDATE b", "UPDATE a", "TOUCH a", "DELETE a");
  }

  @Test
  void aReadThatTouchesRepairsAGuardedKeyAndSlidesItsDeadline() throws IOException {
    ScriptedSink sink = site.own(new ScriptedSink(site.pool));
    List.of("session:1", "session:2", "session:3").forEach(key -> sink.hold(key, "cart"));
    TestProxy proxy = site.own(new TestProxy(site, sink.url()));
    RawClient text = site.own(proxy.connect());
    RawClient binary = site.own(proxy.connect());

    assertThat(text.send("gat 9000 session:1\r\nmg session:2 T9000 v\r\nmn\r\n").through("MN\r\n"))
        .isEqualTo("VALUE session:1 0 4\r\ncart\r\nEND\r\nVA 4\r\ncart\r\nMN\r\n");
    assertThat(binary.send(packet(0x1e, 1, 0, ints(9000), "session:3", "")).packet().value())
        .isEqualTo("cart");

    assertThat(
            events(proxy).stream().filter(Command.Touch.class::isInstance).map(Command.class::cast))
        .hasSize(3)
        .allMatch(touch -> touch.deadline().isCloseTo(Deadline.ofTtl(9000, touch.time())));
  }
}
