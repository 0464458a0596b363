package io.keyjournal.vault;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Run;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.schemas.Observation;
import io.keyjournal.wire.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Where a key's value may lie, at most once for each server. A call that a failover sent elsewhere,
 * or that got no answer, leaves that copy stale: it would be served again when its server returns.
 */
final class ServerCopies {
  /** How long a copy is remembered whose deadline is unknown. */
  private static final long UNKNOWN_LIFE_MILLIS = TimeUnit.DAYS.toMillis(30);

  private static final Run UNKNOWN_RUN = new Run(0, 0);

  /**
   * An item on a server.
   *
   * @param cas names the item alone, so that removing it cannot hit a newer write; 0 until read
   * @param size of its value, or {@link KeyEvent#UNKNOWN_SIZE}
   */
  record Copy(String server, Run run, long cas, int size, long expiresAt, boolean stale) {
    Copy outdated() {
      return new Copy(server, run, cas, size, expiresAt, true);
    }

    boolean wasRead() {
      return cas != 0;
    }

    boolean isOlderThan(Observation seen) {
      return wasRead()
          && (run.equals(seen.run()) ? cas < seen.cas() : run.startedAt() < seen.run().startedAt());
    }
  }

  private final List<Copy> known;

  ServerCopies(List<Copy> known) {
    this.known = new ArrayList<>(known);
  }

  List<Copy> all() {
    return known;
  }

  List<Copy> stale() {
    return known.stream().filter(Copy::stale).toList();
  }

  Optional<Copy> on(String server) {
    return known.stream().filter(copy -> copy.server.equals(server)).findFirst();
  }

  /** A call is on its way to a server, and its outcome may come only after a later call's. */
  void expect(String server, long now) {
    if (!server.isEmpty() && on(server).isEmpty()) {
      int size = KeyEvent.UNKNOWN_SIZE;
      known.add(new Copy(server, UNKNOWN_RUN, 0, size, now + UNKNOWN_LIFE_MILLIS, false));
    }
  }

  /** An item has landed on a server, and has not been read. */
  void written(String server, Deadline deadline, int size, boolean stale, long now) {
    // A touch may move the deadline before the item is ever read.
    long expiresAt = Math.max(deadline.epochMillis(), now + UNKNOWN_LIFE_MILLIS);
    forget(server);
    known.add(new Copy(server, UNKNOWN_RUN, 0, size, expiresAt, stale));
  }

  void read(String server, Run run, Item item, boolean stale) {
    forget(server);
    if (item.cas() != 0) {
      known.add(
          new Copy(server, run, item.cas(), item.size(), item.deadline().epochMillis(), stale));
    }
  }

  void forget(String server) {
    known.removeIf(copy -> copy.server.equals(server));
  }

  void outdateAll() {
    known.replaceAll(Copy::outdated);
  }

  void outdateAllBut(String server) {
    known.replaceAll(copy -> copy.server.equals(server) ? copy : copy.outdated());
  }

  void forgetExpired(long now) {
    known.removeIf(copy -> copy.expiresAt <= now);
  }
}
