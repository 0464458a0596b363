package io.keyjournal.sink.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.testkit.Jvm;
import io.keyjournal.testkit.TestPostgres;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoresTest {
  static void assertNoPassword(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("hunter2", TestPostgres.PASSWORD);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /var/backups                                          | /var/backups
          ' /var/a:b '                                          | /var/a:b
          s3://bucket                                           | s3://bucket
          S3://bucket//a/b/?region=eu-west-1&endpoint=http://127.0.0.1:9 | s3://bucket/a/b
          jdbc:sqlite:/var/x.db                                 | jdbc:sqlite:/var/x.db
          jdbc:postgresql://db/kj?user=me&password=hunter2      | jdbc:postgresql://db/kj
          jdbc:postgresql://a:1,[::1]:2/kj?password=a&hunter2   | jdbc:postgresql://a:1,[::1]:2/kj
          """)
  void showsWhereItIsAndNoMore(String text, String location) {
    try (SnapshotStore store = Stores.open(text)) {
      assertThat(store.location()).isEqualTo(location);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                                | unknown kind
          s3:/bucket                                        | unknown kind
          gs://bucket                                       | unknown kind
          postgres://me:hunter2@db/kj                       | jdbc:postgresql://HOST
          host=db password=hunter2                          | unknown kind
          jdbc:mysql://db/kj?password=hunter2               | unknown kind
          jdbc:postgresql://me:hunter2@db/kj                | malformed
          jdbc:postgresql://db/kj;password=hunter2          | malformed
          jdbc:postgresql://db/kj?user=me;password=hunter2  | & between
          jdbc:postgresql://db/kj?password=hunter2%         | %25
          jdbc:sqlite::memory:                              | jdbc:sqlite:FILE
          s3://                                             | s3://BUCKET/PREFIX
          s3://key:hunter2@bucket/x                         | usual AWS settings
          s3://bucket/x?secret=hunter2                      | only the parameters
          s3://bucket/x?endpoint=http://me:hunter2@host     | only the parameters
          s3://bucket/x?endpoint=http://[:::::]             | only the parameters
          """)
  void refusesAnythingElseWithoutQuotingIt(String text, String advice) {
    assertThatThrownBy(() -> Stores.open(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(advice)
        .satisfies(StoresTest::assertNoPassword);
  }

  @Test
  void aDirectoryLoadsNoAwsOrJdbcClass(@TempDir Path scratch) {
    String loaded =
        ChildProcess.run(
            Jvm.command(List.of("-Xlog:class+load"), Lister.class, List.of(scratch.toString())));
    assertThat(loaded.lines().map(line -> line.replaceAll(" source:.*", "")))
        .anyMatch(line -> line.contains("DirectoryBlobs"))
        .noneMatch(line -> line.matches(".*(awssdk|java\\.sql|postgresql|sqlite|zaxxer|flyway).*"));
  }

  static final class Lister {
    public static void main(String[] arguments) {
      try (SnapshotStore store = Stores.open(arguments[0])) {
        System.out.println(store.list());
      }
    }
  }
}
