package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.replication.copy.Replicator.Replica;
import io.keyjournal.sink.store.PartWriter;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Crawl;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;
import java.util.function.UnaryOperator;

/** Reads items from one server, pipelined, and writes them to its part. */
final class PartCopier implements Replica {
  private final Connection connection;
  private final PartWriter writer;
  private final SnapshotEntry entry = new SnapshotEntry();
  private final Item.Handler copying =
      Item.Handler.of(this::put, (key, why) -> missed(key, why, false));
  private final Item.Handler replacing =
      Item.Handler.of(this::put, (key, why) -> missed(key, why, true));
  private long copied;
  private long vanished;
  private long unaddressable;

  PartCopier(Connection connection, PartWriter writer) {
    this.connection = connection;
    this.writer = writer;
  }

  Connection connection() {
    return connection;
  }

  void copy(Crawl.Entry listed) {
    connection.fetch(listed, copying);
  }

  void copy(Key key) {
    connection.fetch(key, copying);
  }

  /** For a key that the parent holds: if it has gone by now, the parent's item must go too. */
  void replace(Crawl.Entry listed) {
    connection.fetch(listed, replacing);
  }

  @Override
  public void put(Item item) {
    copied++;
    write(
        entry
            .start(SnapshotEntry.Kind.ITEM, item.key())
            .value(item.buffer(), item.offset(), item.size())
            .flags(item.flags())
            .expiresAt(item.deadline().epochMillis())
            .cas(item.cas()));
  }

  @Override
  public void tombstone(Key key) {
    write(entry.start(SnapshotEntry.Kind.TOMBSTONE, key));
  }

  @Override
  public void retime(Key key, UnaryOperator<Deadline> change) {
    // The parent's deadline is not at hand, so a change that needs it has been resolved beforehand.
    Deadline deadline = change.apply(Deadline.NEVER);
    write(entry.start(SnapshotEntry.Kind.DEADLINE, key).expiresAt(deadline.epochMillis()));
  }

  @Override
  public void unaddressable(Key key) {
    unaddressable++;
  }

  private void write(SnapshotEntry record) {
    try {
      writer.write(record);
    } catch (UnavailableException e) {
      throw new StoreFailure(e);
    }
  }

  long copied() {
    return copied;
  }

  long vanished() {
    return vanished;
  }

  /** Keys that only the binary protocol can read. */
  long unaddressable() {
    return unaddressable;
  }

  private void missed(Key key, Miss why, boolean inParent) {
    if (why == Miss.UNADDRESSABLE) {
      unaddressable(key);
      return;
    }
    vanished++;
    if (inParent) {
      tombstone(key);
    }
  }

  /** Carries a store's outage past the code that would take it for the server's. */
  static final class StoreFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    final UnavailableException outage;

    StoreFailure(UnavailableException outage) {
      super(outage);
      this.outage = outage;
    }
  }
}
