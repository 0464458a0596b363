package io.keyjournal.sink.restore;

import io.keyjournal.core.Key;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;
import io.keyjournal.wire.Outcome;

/**
 * Hears of one add, and of the look at the item that is sent right behind it. That gives the CAS,
 * which tells our copy from an app's later write of the same bytes.
 */
final class Addition implements Outcome.Handler, Item.Handler {
  private final Ledger.Added item;
  private final Route route;
  private final Connection connection;
  private final Ledger ledger;
  private final Tally tally;
  private boolean added;

  Addition(
      SnapshotEntry entry,
      long deadline,
      long now,
      Route route,
      Connection connection,
      Ledger ledger,
      Tally tally) {
    item =
        new Ledger.Added(
            Digest.of(entry), entry.valueLength(), entry.cas(), entry.expiresAt(), deadline, now);
    this.route = route;
    this.connection = connection;
    this.ledger = ledger;
    this.tally = tally;
  }

  @Override
  public void accept(Key key, Outcome outcome) {
    added = outcome == Outcome.DONE;
    tally.count(key, route.target(), outcome);
  }

  @Override
  public void found(Item held) {
    if (added) {
      ledger.add(held.key(), item, held.cas(), route, connection);
    }
  }

  @Override
  public void missed(Key key, Miss why) {
    // Already deleted or evicted: there is nothing to take back, or to journal.
  }
}
