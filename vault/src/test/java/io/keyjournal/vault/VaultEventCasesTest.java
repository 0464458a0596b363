package io.keyjournal.vault;

import static io.keyjournal.vault.GuardedPool.eventually;
import static io.keyjournal.vault.GuardedPool.find;
import static io.keyjournal.vault.GuardedPool.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import io.keyjournal.core.Run;
import io.keyjournal.journal.EventCases;
import io.keyjournal.schemas.Event;
import io.keyjournal.wire.Item;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The table that every reader of the journal must pass, with a key of its own for each case. */
class VaultEventCasesTest {
  private static GuardedPool pool;
  private static Vault vault;

  @BeforeAll
  static void start(@TempDir Path scratch) {
    pool = new GuardedPool();
    vault = pool.vault("jdbc:sqlite:" + scratch.resolve("vault.db"));
  }

  @AfterAll
  static void stop() {
    pool.close();
  }

  @ParameterizedTest
  @MethodSource("io.keyjournal.journal.EventCases#all")
  void servesOnlyAValueThatStands(EventCases.Case story) {
    String key = "session:" + story.name().replace(' ', '-');
    pool.set(key, EventCases.TTL, "v");
    eventually(() -> assertThat(value(vault, key)).contains("v"));
    Run run = pool.seen(key).run();
    pool.evict(key);
    var subject =
        new EventCases.Subject(
            Key.of(key), pool.server, "127.0.0.1:1", run, 1, pool.clock.millis());

    pool.publish(story.events().apply(subject).toArray(Event[]::new));

    Optional<Item> answer = find(vault, key);
    boolean serves =
        switch (story.verdict()) {
          // The vault takes an unexplained loss for an eviction that nobody saw.
          case STANDS, MAY_BE_DELETED -> true;
          case OUTDATED, SUSPENDED, UNKNOWN -> false;
        };
    assertThat(answer.isPresent()).isEqualTo(serves);
    long due = subject.in(story.ttl()).epochMillis();
    // The write came a little before the subject's time.
    answer.ifPresent(
        item -> assertThat(item.deadline().epochMillis()).isBetween(due - 120_000, due + 2000));
  }
}
