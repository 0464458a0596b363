package io.keyjournal.vault;

import static io.keyjournal.vault.GuardedPool.catchUp;
import static io.keyjournal.vault.GuardedPool.eventually;
import static io.keyjournal.vault.GuardedPool.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Run;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.Intent;
import io.keyjournal.schemas.LossCause;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Notice;
import io.keyjournal.vault.GuardedPool.Op;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a writer's own word for a value counts. A write that no server got was lost at once. */
class OfferedValuesTest {
  private static GuardedPool pool;
  private static Vault vault;
  private static String database;

  @BeforeAll
  static void start(@TempDir Path scratch) {
    pool = new GuardedPool();
    database = "jdbc:sqlite:" + scratch.resolve("vault.db");
    vault = pool.vault(database);
    catchUp(vault);
  }

  @AfterAll
  static void stop() {
    pool.close();
  }

  private static String begin(String key, String value, boolean conditional) {
    String id = pool.announce(key);
    GuardedPool.offer(vault, id, key, value, conditional);
    return id;
  }

  private static void end(String key, String id, boolean certain) {
    pool.publish(pool.command(Op.SET, key, 0, certain, id));
  }

  private static void setAndLose(String key, String value) {
    end(key, begin(key, value, false), true);
    assertThat(value(vault, key)).contains(value);
  }

  private static Event updated(String key, String id) {
    return new Command.Update(Key.of(key), pool.server, Deadline.NEVER, 1, true, id, 0, "app");
  }

  private static long offersLeft() throws SQLException {
    try (var connection = DriverManager.getConnection(database);
        var statement = connection.createStatement();
        var count = statement.executeQuery("SELECT count(*) FROM keyjournal_vault_offers")) {
      count.next();
      return count.getLong(1);
    }
  }

  private static void letCallsLapse() {
    catchUp(vault);
    pool.clock.advance(Duration.ofMinutes(2));
    eventually(() -> assertThat(offersLeft()).isZero());
  }

  @Test
  void theServersValueComesFirstAndTheOfferWhenTheServerIsGone() {
    String id = begin("session:held", "offered", false);
    pool.client.set("session:held", 0, "held");
    end("session:held", id, true);
    assertThat(value(vault, "session:held")).contains("held");

    pool.network.cut();
    setAndLose("session:dead", "v");
    pool.network.heal();
    eventually(
        () -> {
          pool.set("session:back", 0, "v");
          assertThat(value(vault, "session:back")).contains("v");
        });
  }

  @Test
  void anOfferIsVoidOnceAnythingMayHaveUndoneItsWrite() {
    String key = "session:undone";
    for (Event undoing :
        List.of(
            pool.command(Op.DELETE, key, -1, true, ""),
            pool.command(Op.SET, key, 0, true, ""),
            new Marker.Flush(pool.server, 0, 0, "app"),
            new Marker.Wipe(pool.server, LossCause.FLUSH, new Run(1, 1), 0, "index"),
            new Marker.Purge("job", KeyFilter.of(key), 0, "index"),
            new Marker.Gap("overflow", 1, 0, 0, "app"))) {
      String id = begin(key, "v", false);
      pool.publish(undoing);
      end(key, id, true);
      assertThat(value(vault, key)).as("after %s", undoing).isEmpty();
    }
  }

  @Test
  void aLogoutThatRacesASetWinsWhicheverWasAnnouncedFirst() {
    String key = "session:raced";
    String logout = "i-logout";
    // However slow this test is, the set does not begin long after the logout.
    long soon = pool.clock.millis() + Duration.ofHours(1).toMillis();
    pool.publish(new Intent.Announced(logout, Key.of(key), pool.server, soon, "app"));
    end(key, begin(key, "v", false), true);
    assertThat(value(vault, key)).isEmpty();
    pool.publish(pool.command(Op.DELETE, key, -1, true, logout));
    assertThat(value(vault, key)).isEmpty();
  }

  @Test
  void aLateOutcomeOfAnEarlierSetLeavesTheLaterOnesValue() {
    String key = "session:twice";
    String first = begin(key, "first", false);
    setAndLose(key, "second");
    end(key, first, true);
    assertThat(value(vault, key)).contains("second");
  }

  @Test
  void aWriteThatReachedNoServerLeavesTheOldValue() {
    String key = "session:refused";
    setAndLose(key, "old");
    String id = begin(key, "new", false);
    end(key, id, false);
    pool.publish(new Intent.Withdrawn(id, Key.of(key), pool.server, 0, "app"));
    assertThat(value(vault, key)).contains("old");
  }

  @Test
  void anUpdatesOfferCountsUnlessAnotherCallOverlappedIt() {
    String key = "session:counter";
    setAndLose(key, "1");
    pool.publish(updated(key, begin(key, "2", true)));
    assertThat(value(vault, key)).contains("2");

    String one = begin(key, "3", true);
    String other = begin(key, "3", true);
    pool.publish(updated(key, one), updated(key, other));
    assertThat(value(vault, key)).isEmpty();
  }

  @Test
  void aKilledWritersSetsAreSettledByTheServerOrElseCountAsMade() {
    setAndLose("session:idle", "v");
    pool.set("session:unsent", 0, "old");
    catchUp(vault);
    begin("session:unsent", "new", false);
    begin("session:lost", "new", false);
    begin("session:landed", "new", true);
    pool.client.set("session:landed", 0, "new");
    pool.publish(new Notice.Silence("writer", KeyFilter.ALL, 0, 0, "app"));
    assertThat(value(vault, "session:lost")).contains("new");

    letCallsLapse();
    assertThat(value(vault, "session:idle")).contains("v");
    assertThat(value(vault, "session:unsent")).contains("old");
    assertThat(value(vault, "session:lost")).contains("new");
    assertThat(value(vault, "session:landed")).contains("new");
  }

  @Test
  void aCasThatFailedAsItsServerDiedLeavesTheOldValueAndAKilledOneNone() {
    setAndLose("session:failed", "old");
    setAndLose("session:killed", "old");
    end("session:failed", begin("session:failed", "new", true), false);
    begin("session:killed", "new", true);
    assertThat(value(vault, "session:failed")).contains("old");
    assertThatThrownBy(() -> vault.find(Key.of("session:killed")))
        .isInstanceOf(UnavailableException.class);

    letCallsLapse();
    assertThat(value(vault, "session:failed")).contains("old");
    assertThat(value(vault, "session:killed")).isEmpty();
  }

  /** A write whose writer is killed before it has an outcome. */
  private static String abandonWrite(String key) {
    String id = Intent.WRITE_ID_PREFIX + key;
    pool.publish(new Intent.Announced(id, Key.of(key), pool.server, pool.clock.millis(), "app"));
    return id;
  }

  @Test
  void aWriteThatWasNeverAcknowledgedCostsNoValue() {
    List<String> keys = List.of("session:unoffered", "session:updated", "session:passed");
    keys.forEach(key -> setAndLose(key, "old"));
    setAndLose("session:arrived", "old");
    abandonWrite("session:unoffered");
    GuardedPool.offer(vault, abandonWrite("session:updated"), "session:updated", "new", true);
    abandonWrite("session:passed");
    end("session:passed", begin("session:passed", "later", false), true);
    abandonWrite("session:arrived");
    pool.client.set("session:arrived", 0, "new");
    catchUp(vault);
    for (String key : keys.subList(0, 2)) {
      assertThatThrownBy(() -> vault.find(Key.of(key))).isInstanceOf(UnavailableException.class);
    }

    letCallsLapse();
    assertThat(value(vault, "session:unoffered")).contains("old");
    assertThat(value(vault, "session:updated")).contains("old");
    assertThat(value(vault, "session:passed")).contains("later");
    assertThat(value(vault, "session:arrived")).contains("new");
  }

  @Test
  void aLostWriteIsInDoubtUntilItsLateOfferComes() {
    String key = "session:awaited";
    setAndLose(key, "old");
    String id = abandonWrite(key);
    end(key, id, true);
    catchUp(vault);

    assertThat(vault.findSettled(List.of(Key.of(key)))).isEmpty();
    assertThatThrownBy(() -> vault.find(Key.of(key))).hasMessageContaining("yet to send");
    GuardedPool.offer(vault, id, key, "new", false);
    assertThat(value(vault, key)).contains("new");
    letCallsLapse();
  }

  @Test
  void aKilledWritersCallsCostLaterWritesNothing() {
    begin("session:reset", "killed", false);
    pool.delete("session:reset");
    setAndLose("session:reset", "later");

    pool.announce("session:again");
    long loggedOutAt = pool.clock.millis();
    String logout = pool.announce("session:late");
    begin("session:counted", "killed", false);
    pool.clock.advance(Duration.ofMillis(OpenIntents.RACE_MILLIS));
    setAndLose("session:again", "later");
    setAndLose("session:late", "later");
    pool.publish(
        new Command.Delete(Key.of("session:late"), pool.server, true, logout, loggedOutAt, "app"));
    pool.client.set("session:counted", 0, "later");
    pool.publish(updated("session:counted", begin("session:counted", "later", true)));
    assertThat(value(vault, "session:counted")).contains("later");
    pool.evict("session:counted");

    letCallsLapse();
    for (String key : List.of("reset", "again", "late", "counted")) {
      assertThat(value(vault, "session:" + key)).as(key).contains("later");
    }
  }

  @Test
  void aKeyIsNeverAbsentWhileItIsTouchedAndOverwritten() {
    String key = "session:busy";
    pool.set(key, 0, "first");
    CompletableFuture<Void> writes =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 0; round < 20; round++) {
                String id = Intent.WRITE_ID_PREFIX + round;
                GuardedPool.offer(vault, id, key, "v" + round, false);
                // The touch makes the vault read the server, where the write comes first.
                pool.network.stall();
                pool.publish(pool.command(Op.TOUCH, key, 0, true, ""));
                Threads.sleep(20);
                pool.publish(new Intent.Announced(id, Key.of(key), pool.server, 0, "app"));
                pool.client.set(key, 0, "v" + round);
                pool.network.heal();
                end(key, id, true);
                assertThat(value(vault, key)).isPresent();
              }
            });
    while (!writes.isDone()) {
      assertThat(value(vault, key)).isPresent();
    }
    writes.join();
  }

  @Test
  void anOfferThatNoIntentClaimsIsNeverServedAndIsRemoved() throws SQLException {
    GuardedPool.offer(vault, "i-refused", "session:unclaimed", "v", false);
    assertThat(offersLeft()).isPositive();
    assertThat(value(vault, "session:unclaimed")).isEmpty();
    letCallsLapse();
  }
}
