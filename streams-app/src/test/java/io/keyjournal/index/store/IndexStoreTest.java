package io.keyjournal.index.store;

import static io.keyjournal.index.store.Driver.A;
import static io.keyjournal.index.store.Driver.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.schemas.Command;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.junit.jupiter.api.Test;

/** What the store expects of Kafka Streams' internal types, which any release may change. */
class IndexStoreTest {
  @Test
  void aCommitFirstSendsHeldEventsToTheChangelog() {
    try (Driver driver = new Driver(1)) {
      // No tick comes here, so only the call before a commit can write this event out.
      driver.apply(Command.set(Key.of("k"), A, Deadline.NEVER, 7, START, "shop"));

      byte[] logged = driver.changelog().get("k");

      assertThat(new RowFormat().decode(Key.of("k"), logged))
          .extracting(IndexEntry::size)
          .containsExactly(7);
      assertThat(driver.store().rows().get(Key.of("k").bytes())).isEqualTo(logged);
    }
  }

  @Test
  void aRemovalReachesTheChangelogAsATombstone() {
    try (Driver driver = new Driver(1)) {
      driver.apply(Command.set(Key.of("k"), A, Deadline.NEVER, 7, START, "shop"));

      driver.store().writeChangelogFirst(List.of(KeyValue.pair(Key.of("k").bytes(), null)));
      driver.apply(Command.set(Key.of("later"), A, Deadline.NEVER, 7, START, "shop"));

      assertThat(driver.changelog()).containsEntry("k", null);
    }
  }

  /** A new default method or overload would compile, and Streams might then pass ours by. */
  @Test
  void theInternalTypesHaveTheMethodsThatTheStoreWasWrittenFor() {
    assertThat(CachedStateStore.class.getMethods())
        .extracting(Method::getName)
        .containsExactlyInAnyOrder("setFlushListener", "flushCache", "clearCache");
    assertThat(InternalProcessorContext.class.getMethods())
        .extracting(Method::getName)
        .containsOnlyOnce("logChange", "changelogFor");
  }

  @Test
  void noOtherClassUsesThem() throws IOException {
    List<String> users = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file).contains(".internals.")) {
          users.add(file.getFileName().toString());
        }
      }
    }

    assertThat(users).containsExactly("IndexStore.java");
  }
}
