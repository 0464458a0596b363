package io.keyjournal.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.core.Key;
import io.keyjournal.core.Pool;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.embedded.Ports;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.EventCodec;
import io.keyjournal.schemas.UnreadableEventException;
import io.keyjournal.testkit.FaultyRegistry;
import io.keyjournal.testkit.TestKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.rubyeye.xmemcached.utils.Protocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistryTest {
  private static final Command EVENT = Command.delete(Key.of("k"), "a:1", 1000, "app");

  @AutoClose private final FaultyRegistry registry;

  SchemaRegistryTest() throws IOException {
    registry = new FaultyRegistry();
  }

  private static EventCodec codec(URI url) {
    return JournalConfig.of("127.0.0.1:1", Pool.DEFAULT).withSchemaRegistry(url).codec();
  }

  private EventCodec codec() {
    return codec(registry.url());
  }

  private static byte[] framed(int id, byte... tail) {
    byte[] plain = new EventCodec().encode(EVENT);
    byte[] body = Arrays.copyOfRange(plain, 10, plain.length);
    return ByteBuffer.allocate(5 + body.length + tail.length)
        .put((byte) 0)
        .putInt(id)
        .put(body)
        .put(tail)
        .array();
  }

  @Test
  void aRecordStartsWithZeroAndTheSchemasIdAndEveryReaderTakesBothEncodings() {
    registry.add("\"string\"");
    byte[] record = codec().encode(EVENT);

    assertThat(record).isEqualTo(framed(2));
    assertThat(codec().decode(record)).isEqualTo(EVENT);
    assertThat(new EventCodec().decode(record)).isEqualTo(EVENT);
    assertThat(codec().decode(new EventCodec().encode(EVENT))).isEqualTo(EVENT);
  }

  @Test
  void aWriterNeedsNoRightToRegisterAKnownSchema() {
    registry.refuseToRegister();
    assertThatThrownBy(() -> codec().encode(EVENT)).hasMessageContaining("answers 403");
    int id = registry.add(EventCodec.SCHEMA.toString());
    assertThat(codec().encode(EVENT)).isEqualTo(framed(id));
  }

  @Test
  void readsARecordOfALaterSchemaOnceTheRegistryHasIt() {
    String later =
        EventCodec.SCHEMA
            .toString()
            .replaceFirst("]}$", ",{\"name\":\"zone\",\"type\":\"int\",\"default\":0}]}");
    EventCodec early = codec();
    byte[] record = framed(1, (byte) 14);
    assertThatThrownBy(() -> early.decode(record)).isInstanceOf(UnreadableEventException.class);

    registry.add(later);

    assertThat(codec().decode(record)).isEqualTo(EVENT);
    await()
        .ignoreException(UnreadableEventException.class)
        .until(() -> early.decode(record).equals(EVENT));
  }

  @Test
  void aRecordOfAnIdThatTheRegistryLacksCountsIfItIsExactlyOneEvent() {
    assertThat(codec().decode(framed(99))).isEqualTo(EVENT);
    assertThatThrownBy(() -> codec().decode(framed(99, (byte) 14)))
        .isInstanceOf(UnreadableEventException.class);
  }

  @Test
  void aReaderAsksForAnIdInTheContextOfItsSubject() throws IOException {
    HttpServer contexts =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    contexts.createContext(
        "/schemas/ids/1",
        exchange -> {
          boolean ours =
              "subject=keyjournal.default.events-value".equals(exchange.getRequestURI().getQuery());
          String schema = ours ? EventCodec.SCHEMA.toString() : "\"string\"";
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(new ObjectMapper().writeValueAsBytes(Map.of("schema", schema)));
          }
        });
    contexts.start();
    try {
      URI url = URI.create("http://" + Ports.LOOPBACK + ":" + contexts.getAddress().getPort());
      assertThat(codec(url).decode(framed(1))).isEqualTo(EVENT);
    } finally {
      contexts.stop(0);
    }
  }

  @Test
  void aRecordOfAnotherSchemaIsUnreadable() {
    for (int id : List.of(registry.add("\"string\""), registry.add("syntax = \"proto3\";"))) {
      assertThatThrownBy(() -> codec().decode(framed(id)))
          .isInstanceOf(UnreadableEventException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 401, 404, 429, 500, 503})
  void anOutageIsNeverTakenForAnUnreadableRecord(int status) {
    byte[] record = codec().encode(EVENT);
    EventCodec reader = codec();
    registry.failWith(status);
    assertThatThrownBy(() -> reader.decode(record))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("answers " + status)
        .hasMessageNotContaining("word@");
    registry.failWith(0);
    assertThat(reader.decode(record)).isEqualTo(EVENT);
  }

  @Test
  void aWrongUrlOrPasswordIsNamedButNotShown() {
    URI wrong = URI.create(registry.url().toString().replace("word@", "hunter2@"));
    assertThatThrownBy(() -> codec(wrong).encode(EVENT))
        .hasMessageContaining("check its user and password")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> codec(URI.create("shop:hunter2@registry:8081")))
        .isInstanceOf(BadInputException.class)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anOutageBlocksNoCallAndLosesNoEvent() throws Exception {
    try (Site site = new Site()) {
      registry.failWith(503);
      KeyJournal journal = site.own(site.library().schemaRegistry(registry.url()).build());
      assertThat(site.attach(journal, Protocol.Text).set("k", 0, "v")).isTrue();
      assertThat(journal.flush(Duration.ofMillis(300))).isFalse();
      registry.failWith(0);
      assertThat(site.newSummaries(journal)).containsExactly("SET k");

      JournalConfig config = JournalConfig.of(TestKafka.address(), site.pool);
      Journal topic = site.own(new Journal(config.withSchemaRegistry(registry.url())));
      JournalReader reader = site.own(topic.read(topic.start()));
      List<Event> read = new ArrayList<>();
      Runnable readAll =
          () -> reader.readTo(topic.end(), (p, event) -> read.add(event), Progress.NONE);
      registry.failWith(503);
      assertThatThrownBy(readAll::run).hasMessageContaining("Schema Registry");
      registry.failWith(0);
      readAll.run();
      assertThat(read).extracting(Site::summary).startsWith("Heartbeat").containsOnlyOnce("SET k");
    }
  }
}
