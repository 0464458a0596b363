package io.keyjournal.faults.load;

import io.keyjournal.faults.deployment.CacheServer;
import io.keyjournal.faults.deployment.Wait;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.Violation;
import io.keyjournal.faults.model.Version;
import io.keyjournal.testkit.TextClient;
import java.util.List;
import java.util.stream.IntStream;

/** Keys that nobody uses, on a server that is never harmed, so that their fate is known exactly. */
public final class IdleKeys {
  private static final List<String> KEYS =
      IntStream.range(10, 50).mapToObj(number -> "idle:c:" + number).toList();

  private final CacheServer server;
  private final PoolApi service;

  /** Stores them. */
  public IdleKeys(CacheServer server, PoolApi service) {
    this.server = server;
    this.service = service;
    try (TextClient client = server.connect()) {
      KEYS.forEach(key -> client.set(key, 0, Version.CANARY));
    }
  }

  public static boolean has(String key) {
    return KEYS.contains(key);
  }

  private List<String> listed() {
    return service.keys("idle:*", 15).stream().map(entry -> entry.toKey().toString()).toList();
  }

  public void awaitIndexed() {
    Wait.until("the first reconcile has ended", () -> listed().equals(KEYS));
  }

  /** The index may refuse to answer, but what it answers is the whole list. */
  List<Violation> checkListing() {
    List<String> listed = listed();
    return listed.equals(KEYS)
        ? List.of()
        : List.of(
            Promise.WHOLE_OR_ABSENT.brokenBy(
                "at %d the index listed %s".formatted(System.currentTimeMillis(), listed)));
  }

  /** memcached marks an item when a read moves it in the LRU. */
  public List<Violation> checkUnread() {
    try (TextClient client = server.connect()) {
      return KEYS.stream()
          .map(key -> client.ask("me " + key))
          .filter(state -> !state.contains("fetch=no"))
          .limit(1)
          .map(state -> Promise.MEMCACHED_COMES_SECOND.brokenBy("an idle key is now " + state))
          .toList();
    }
  }
}
