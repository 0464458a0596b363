package io.keyjournal.cli.demo;

import static java.util.Objects.requireNonNull;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.Item;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compares what is with what should be. Any difference ends the demo. */
final class DemoChecks {
  /** Deadlines hold to 2 s, and memcached tells them in whole seconds. */
  private static final long TOLERANCE_MILLIS = 3000;

  private DemoChecks() {}

  /** Every item of a server, read straight from it. */
  static Map<Key, Item> contents(Server server) {
    Map<Key, Item> items = new HashMap<>();
    Item.Handler keep = Item.Handler.ofHits(item -> items.put(item.key(), item.copy()));
    try (Crawl crawl = Crawl.start(server, ConnectionSettings.DEFAULT, Progress.NONE);
        Connection connection = Connection.open(server, ConnectionSettings.DEFAULT)) {
      crawl.forEach(entry -> connection.fetch(entry.key(), keep));
      connection.await();
    }
    return items;
  }

  static void sameCount(String what, long expected, long actual) {
    if (expected != actual) {
      throw difference(what + ": " + actual + ", not " + expected);
    }
  }

  static void sameKeys(String where, Set<Key> expected, Collection<Key> actual) {
    Set<Key> missing = new HashSet<>(expected);
    for (Key key : actual) {
      if (!missing.remove(key)) {
        throw difference(where + " has " + key + ", and should not");
      }
    }
    if (!missing.isEmpty()) {
      throw difference(
          where + " lacks " + Collections.min(missing) + " and " + (missing.size() - 1) + " more");
    }
  }

  /** Returns by how many milliseconds the deadline that moved most has moved. */
  static long sameItems(Map<Key, Item> expected, List<Item> actual) {
    sameKeys("the cache", expected.keySet(), actual.stream().map(Item::key).toList());
    long worst = 0;
    for (Item item : actual) {
      Item wanted = requireNonNull(expected.get(item.key()));
      if (!Arrays.equals(wanted.value(), item.value()) || wanted.flags() != item.flags()) {
        throw difference(item.key() + " has other bytes or flags than were written");
      }
      long moved = Math.abs(wanted.deadline().epochMillis() - item.deadline().epochMillis());
      if (moved > TOLERANCE_MILLIS) {
        throw difference(
            item.key() + " expires at " + item.deadline() + ", not " + wanted.deadline());
      }
      worst = Math.max(worst, moved);
    }
    return worst;
  }

  static KeyJournalException difference(String what) {
    return new KeyJournalException("the demo found a difference: " + what);
  }
}
