package io.keyjournal.cli.compatibility;

import static io.keyjournal.cli.compatibility.Invocation.run;
import static io.keyjournal.cli.compatibility.RecordedAnswers.check;
import static io.keyjournal.cli.compatibility.Samples.SERVER_A;
import static io.keyjournal.cli.compatibility.Samples.SERVER_B;

import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.TestS3;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A full snapshot and an increment of release 0.1.0, in each kind of store. */
class ReleasedStoresTest {
  private static final List<String> KEYS =
      List.of(
          "same",
          "changed",
          "deleted",
          "touched",
          "bytes",
          "empty",
          "clé:é",
          "k".repeat(250),
          "added",
          "left-out:1");

  @TempDir Path folder;

  @Test
  void aDirectory() throws Exception {
    opensWhole("directory", Samples.unpack("stores/directory", folder.resolve("store")));
  }

  @Test
  void s3() throws Exception {
    Samples.unpack("stores/s3", TestS3.shared().files().resolve("released"));
    opensWhole("s3", "s3://" + TestS3.BUCKET + "/released");
  }

  @Test
  void sqlite() throws Exception {
    Path file = Samples.unpack("stores/sqlite.db", folder.resolve("store.db"));
    opensWhole("sqlite", "jdbc:sqlite:" + file);
  }

  @Test
  void postgres() throws Exception {
    opensWhole("postgresql", Samples.loadPostgres());
  }

  private static void opensWhole(String kind, Object store) throws Exception {
    for (String command :
        List.of(
            "snapshots",
            "verify",
            "key bytes",
            "key touched --snapshot full",
            "key touched --snapshot increment")) {
      check(kind + ": " + command, run(command + " --pool shop --from", store));
    }
    for (String snapshot : List.of("full", "increment")) {
      try (LocalMemcached a = Samples.start(SERVER_A);
          LocalMemcached b = Samples.start(SERVER_B)) {
        String restore = "restore --snapshot " + snapshot;
        check(
            kind + ": " + restore,
            run(restore + " --pool shop --from", store),
            "ageSeconds",
            "notes");
        // Every store holds the same items.
        check("server a after " + restore, Samples.items(a.address(), KEYS));
        check("server b after " + restore, Samples.items(b.address(), KEYS));
      }
    }
  }
}
