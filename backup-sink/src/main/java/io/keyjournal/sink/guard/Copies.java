package io.keyjournal.sink.guard;

import io.keyjournal.schemas.Run;
import io.keyjournal.schemas.event.Observation;
import io.keyjournal.wire.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where a key's value was last read, at most once for each server. A call that a failover sent
 * elsewhere, or that got no answer, leaves that copy stale: it would be served again when its
 * server returns.
 */
final class Copies {
  /** An item on a server. Its CAS names it alone, so removing it cannot hit a newer write. */
  record Copy(String server, Run run, long cas, long expiresAt, boolean stale) {
    Copy outdated() {
      return new Copy(server, run, cas, expiresAt, true);
    }

    boolean isOlderThan(Observation seen) {
      return run.equals(seen.run()) ? cas < seen.cas() : run.startedAt() < seen.run().startedAt();
    }
  }

  private final List<Copy> known;

  Copies(List<Copy> known) {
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

  void read(String server, Run run, Item item) {
    forget(server);
    if (item.cas() != 0) {
      known.add(new Copy(server, run, item.cas(), item.deadline().epochMillis(), false));
    }
  }

  void forget(String server) {
    known.removeIf(copy -> copy.server.equals(server));
  }

  void outdateAll() {
    known.replaceAll(Copy::outdated);
  }

  void forgetExpired(long now) {
    known.removeIf(copy -> copy.expiresAt <= now);
  }
}
