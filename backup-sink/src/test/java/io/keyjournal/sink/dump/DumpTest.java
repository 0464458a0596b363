package io.keyjournal.sink.dump;

import static io.keyjournal.sink.store.Samples.A;
import static io.keyjournal.sink.store.Samples.START;
import static io.keyjournal.sink.store.Samples.ids;
import static io.keyjournal.sink.store.Samples.take;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyjournal.api.KeyName;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Lease;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.Program;
import io.keyjournal.sink.restore.SnapshotSelection;
import io.keyjournal.sink.store.Samples.Row;
import io.keyjournal.sink.store.SnapshotStore;
import io.keyjournal.sink.store.Stores;
import io.keyjournal.testkit.TestClock;
import io.keyjournal.testkit.TestMemcached;
import io.keyjournal.testkit.TextClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DumpTest {
  @TempDir Path scratch;
  private SnapshotStore store;

  @BeforeEach
  void open() {
    store = Stores.open(scratch.resolve("store").toString());
  }

  @AfterEach
  void close() {
    store.close();
  }

  private DumpImport.Result importFile(Path file) {
    return new DumpImport(store, Clock.systemUTC())
        .run(new DumpImport.Request(file, Pool.DEFAULT, A), Progress.NONE);
  }

  private DumpExport.Result export(OutputStream out, KeyFilter filter, Clock clock) {
    DumpExport.Request request =
        new DumpExport.Request(
            new SnapshotSelection(Pool.DEFAULT, Optional.empty(), Optional.empty()), filter);
    return DumpExport.run(store, request, out, clock, Progress.NONE);
  }

  @Test
  void whatTheRealScriptDumpsComesBackThroughASnapshot() throws Exception {
    byte[] value = "\u0000\u00ff\r\nEND\r\nadd x 0 0 1\r\n\n\r\n".getBytes(ISO_8859_1);
    long in45Days = Instant.now().plus(Duration.ofDays(45)).getEpochSecond();
    Server server = TestMemcached.emptied();
    try (TextClient client = new TextClient(server)) {
      client.set("clé+%2B", 4_294_967_295L, in45Days, value);
      client.set("cfg:a", 0, "");
      client.set("session:1", Lease.FLAGS, 60, Lease.newValue());
    }
    Path file = scratch.resolve("old.dump");
    Program script =
        Program.find(
            "memcached-tool", List.of("usr/share/memcached/scripts"), List.of("memcached"));
    // The script's crawl may miss items that the server is still moving between its queues.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              script.command(server.name(), "dump").redirectOutput(file.toFile()).start().waitFor();
              return Stream.of("%2B", "cfg:a", "session:1")
                  .allMatch(Files.readString(file, ISO_8859_1)::contains);
            });

    assertThat(importFile(file).items()).isEqualTo(2);
    TestMemcached.emptied();
    try (Socket socket = new Socket(server.host(), server.port());
        TextClient client = new TextClient(server)) {
      assertThat(export(socket.getOutputStream(), KeyFilter.ALL, Clock.systemUTC()).partial())
          .isFalse();
      assertThat(socket.getInputStream().readNBytes(16))
          .asString(UTF_8)
          .isEqualTo("STORED\r\n".repeat(2));
      TextClient.Item item = client.get("clé+%2B").orElseThrow();
      assertThat(item.value()).isEqualTo(value);
      assertThat(item.flags()).isEqualTo(4_294_967_295L);
      assertThat(item.ttl() + client.stat("time")).isBetween(in45Days, in45Days + 2);
      assertThat(client.get("cfg:a").orElseThrow().ttl()).isEqualTo(-1);
    }
  }

  @Test
  void exportLeavesOutWhatIsExpiredUnwantedOrWouldBeACommand() {
    long now = START.toEpochMilli();
    take(
        store,
        1,
        List.of(
            Row.item("live", "v", -1, now + 5000),
            Row.item("expired", "v", 0, now),
            Row.item("unwanted", "v"),
            Row.item("x\r\nflush_all", "v")));
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    DumpExport.Result result =
        export(out, KeyFilter.parse(List.of(), List.of("un*")), TestClock.stoppedAt(START));

    assertThat(out.toString(UTF_8)).isEqualTo("add live 4294967295 1893456005 1\r\nv\r\n");
    assertThat(result)
        .isEqualTo(
            new DumpExport.Result(1, 1, 1, List.of(KeyName.of(Key.of("x\r\nflush_all"))), true));
  }

  @Test
  void aCompressedOldDumpIsAsOldAsItsFile() throws IOException {
    Path file = scratch.resolve("old.dump.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write("add a 0 0 1\r\nx\r\nadd b 0 1500000000 1\r\ny\r\n".getBytes(UTF_8));
    }
    Files.setLastModifiedTime(file, FileTime.from(Instant.parse("2017-01-01T00:00:00Z")));

    DumpImport.Result result = importFile(file);

    assertThat(result.id().text()).startsWith("20170101T");
    assertThat(List.of(result.items(), result.expired())).containsExactly(2L, 1L);
  }

  @Test
  void aBadFileImportsNothing() throws IOException {
    Path file = scratch.resolve("dump");
    assertThatThrownBy(() -> importFile(file)).hasMessageContaining("No such file");
    Files.writeString(file, "Dumping memcache contents\n");
    assertThatThrownBy(() -> importFile(file)).hasMessageContaining("holds no items");
    Files.writeString(file, "add a 0 0 1\r\nx\r\nadd b 0 0 5\r\ny");
    assertThatThrownBy(() -> importFile(file))
        .hasMessageContaining("line 3: the file is cut short");
    assertThat(ids(store)).isEmpty();
  }
}
