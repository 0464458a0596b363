package io.keyjournal.cli.compatibility;

import static io.keyjournal.cli.compatibility.RecordedAnswers.awaitSame;
import static io.keyjournal.cli.compatibility.RecordedAnswers.check;
import static io.keyjournal.cli.compatibility.Samples.SERVER_A;
import static io.keyjournal.cli.compatibility.Samples.SERVER_B;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.cli.compatibility.Invocation.Node;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The data directory that {@code up} of release 0.1.0 left: journal, jobs, index and vault. */
class ReleasedServiceDataTest {
  private static final String INDEX_APPLICATION = "keyjournal.shop.index-v1-99733dd7";
  private static final String BULK_PURGE = "purge-3f9825be6a44";
  private static final String RUNNING_JOB = "snapshot-7764557cdbe1";
  private static final String QUEUED_JOB = "snapshot-04fd9a888513";

  /** No setting keeps a lost key for more than ten years. */
  private static final Instant LOST_ROWS_ARE_SWEPT = Instant.parse("2036-12-28T00:00:00Z");

  private static final String VARYING_STATS =
      "countedAt indexNodes indexBytes problem lost prefixes otherKeys recentLosses";

  private static final List<String> SESSIONS =
      keys(
          "session:",
          "kept bytes touched evicted restarted withdrawn ended uncertain open crawled pending"
              + " stale stale-read");
  private static final List<String> PAGES =
      keys(
          "page:",
          "same other-server early-change early-delete early-touch overwritten appended touched"
              + " deleted deleted-framed maybe-set maybe-deleted unsent");

  private Path data;
  private EmbeddedKafka kafka;

  @BeforeEach
  void startKafka(@TempDir Path folder) throws IOException {
    data = Samples.unpack("data", folder.resolve("data"));
    kafka = EmbeddedKafka.start(data.resolve("kafka"), Ports.free());
  }

  @AfterEach
  void stopKafka() {
    kafka.close();
  }

  @Test
  void theIndexOpensItsRows() {
    try (Node index = serve("index")) {
      listsTheSameRows(index);
      // A role's jobs are asked of the other role, which neither runs them nor drops old ones.
      for (String type : List.of("snapshot", "restore", "verify")) {
        ask(index, "/v1/jobs?type=" + type);
      }
    }
  }

  @Test
  void aNewIndexNodeRestoresTheRowsFromTheChangelog() {
    PrivateFiles.deleteTree(data.resolve("index"));
    try (Node index = serve("index")) {
      listsTheSameRows(index);
    }
  }

  @Test
  void theJournalAloneGivesTheSameIndex() throws Exception {
    PrivateFiles.deleteTree(data.resolve("index"));
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.address()))) {
      admin.deleteTopics(List.of(INDEX_APPLICATION + "-entries-changelog")).all().get();
      Invocation.await()
          .ignoreExceptions()
          .untilAsserted(() -> admin.deleteConsumerGroups(List.of(INDEX_APPLICATION)).all().get());
    }
    try (Node index = serve("index")) {
      listsTheSame(index);
      // The gap of an unreadable record is dated when it is read.
      ask(index, "/v1/stats", (VARYING_STATS + " latest").split(" ", 0));
      // These losses are dated in the future, which the index takes for now: they never get old.
      ask(index, "/v1/keys?state=lost&match=lost:*", "updatedAt", "secondsLeft");
    }
  }

  private static void listsTheSameRows(Node index) {
    listsTheSame(index);
    ask(index, "/v1/stats", VARYING_STATS.split(" ", 0));
    if (Instant.now().isBefore(LOST_ROWS_ARE_SWEPT)) {
      ask(index, "/v1/keys?state=lost");
    }
  }

  /** The servers are down, so no reconcile can change what is listed. */
  private static void listsTheSame(Node index) {
    ask(index, "/v1/keys");
    ask(index, "/v1/names?source=framed");
  }

  @Test
  void theVaultInSqlite() throws Exception {
    guardsTheSame("");
  }

  @Test
  void theVaultInPostgres() throws Exception {
    guardsTheSame(Samples.loadPostgres());
  }

  private void guardsTheSame(String vault) throws Exception {
    try (LocalMemcached b = Samples.start(SERVER_B);
        TextClient client = new TextClient(b.server())) {
      // Server b was down when the vault heard of these.
      client.set("session:pending", 0, "pending");
      client.set("session:stale", 0, "stale");
      try (Node sink = serve("sink", "--set", "guard.vault=" + vault)) {
        Invocation.await().until(() -> client.get("session:stale").isEmpty());
        SESSIONS.forEach(key -> ask(sink, "/v1/guarded?key=" + key, "ttl", "detail"));
        ask(sink, "/v1/guard");
        ask(sink, "/v1/jobs?type=purge");
        ask(sink, "/v1/jobs?type=reconcile");
        // The sink takes up its unfinished snapshots, which lack server a.
        for (String job : List.of(RUNNING_JOB, QUEUED_JOB)) {
          Invocation.await()
              .untilAsserted(
                  () ->
                      assertThat(sink.get("/v1/jobs/" + job).at("/body/state").asText())
                          .isEqualTo("partial"));
        }
      }
    }
  }

  @Test
  void aRestoreReadsTheJournalFromItsSnapshotsFence() throws Exception {
    try (LocalMemcached a = Samples.start(SERVER_A);
        LocalMemcached b = Samples.start(SERVER_B)) {
      restoresTheSame("--match bulk:* --dry-run --ignore-purge " + BULK_PURGE);
      // What becomes of guarded keys is the vault's business.
      restoresTheSame("--exclude session:* --exclude undone:*");
      for (List<String> keys :
          List.of(PAGES, keys("", "single:1 single:2 bulk:1 bulk:3 crawled:1"))) {
        check("restored on a: " + keys.get(0) + "…", Samples.items(a.address(), keys));
        check("restored on b: " + keys.get(0) + "…", Samples.items(b.address(), keys));
      }
    }
  }

  /** Release 0.1.0 recorded the undoing, yet its later restores still left these keys out. */
  @Test
  void aPurgeThatWasUndoneStaysUndone() throws Exception {
    try (LocalMemcached a = Samples.start(SERVER_A);
        LocalMemcached b = Samples.start(SERVER_B)) {
      assumeTrue(RecordedAnswers.RELEASE.isEmpty());
      assertThat(restore("--match undone:*").at("/body/restored").asInt()).isEqualTo(3);
    }
  }

  private void restoresTheSame(String options) throws Exception {
    check("restore " + options, restore(options), "ageSeconds", "notes");
  }

  private JsonNode restore(String options) throws Exception {
    return Invocation.run(
        "restore --pool shop --accept-gaps " + options,
        "--kafka",
        kafka.address(),
        "--from",
        data.resolve("snapshots"));
  }

  private Node serve(String role, String... more) {
    String words =
        "serve --role %s --pool shop --servers %s,%s --guard session:* --kafka %s"
                .formatted(role, SERVER_A, SERVER_B, kafka.address())
            + " --set index.keep-lost=3650d";
    return new Node(words, Stream.concat(Stream.of("--data", data), Stream.of(more)).toArray());
  }

  private static void ask(Node node, String path, String... varying) {
    awaitSame("GET " + path, () -> node.get(path), varying);
  }

  private static List<String> keys(String prefix, String names) {
    return Stream.of(names.split(" ", 0)).map(name -> prefix + name).toList();
  }
}
