package io.keyjournal.sink.restore;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.sink.site.Site.Writers;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Outcome;
import java.time.Clock;
import java.util.concurrent.atomic.LongAdder;

/** Restores the items that were read from one server. */
final class ServerRestore implements AutoCloseable {
  /** Requests wait to be sent in batches, but not so long that their TTLs go stale. */
  private static final long FLUSH_MILLIS = 250;

  @FunctionalInterface
  private interface Action {
    void on(SnapshotEntry entry, Key key, RestoreRules rules, TargetConnections connections);
  }

  private final RestoreContext context;
  private final RestoreCounts counts;
  private final Chain chain;
  private final Destinations destinations;
  private final AddedItems added;
  private final UnexplainedLosses missing = new UnexplainedLosses();

  /** Every loss is accounted for: by request, or since every delete would be in the journal. */
  private final boolean restoresAnyLoss;

  private long now;
  private long flushedAt;

  ServerRestore(
      RestoreContext context, Chain chain, Destinations destinations, SnapshotHistory history) {
    this.context = context;
    this.chain = chain;
    this.destinations = destinations;
    counts = context.counts();
    added = new AddedItems(history, destinations, counts);
    restoresAnyLoss =
        context.request().asTaken()
            || (context.site().writers() == Writers.JOURNALED
                && context.site().journal().isPresent()
                && chain.snapshot().fence().isPresent());
  }

  AddedItems added() {
    return added;
  }

  UnexplainedLosses missing() {
    return missing;
  }

  /** Adds the items whose loss is accounted for, and notes which of the others are missing. */
  void restore(Progress progress) {
    pass(progress, (entry, key, rules, to) -> offer(entry, key, rules, to, restoresAnyLoss));
  }

  /** Adds the missing items that have turned out to be those of writers that journal. */
  void restoreVouched(Progress progress) {
    if (missing.anyVouched()) {
      pass(
          progress,
          (entry, key, rules, to) -> {
            if (missing.takeIfVouched(key)) {
              counts.unexplained.decrement();
              offer(entry, key, rules, to, true);
            }
          });
    }
  }

  /** Counts the items that could be restored, and that their targets lack. */
  void countAbsent(LongAdder absent, Progress progress) {
    Item.Handler counting = Item.Handler.of(held -> {}, (key, why) -> absent.increment());
    pass(
        progress,
        (entry, key, rules, connections) -> {
          if (!isNeverRestored(entry, key)
              && !rules.isSuperseded(key, entry.cas(), 0)
              && !rules.deadline(key, entry.cas(), entry.deadline()).hasPassed(now + 2000)) {
            connections.use(rules.target(), to -> to.inspect(key, counting));
          }
        });
  }

  private void pass(Progress progress, Action action) {
    if (destinations.isEmpty()) {
      return;
    }
    ProgressCounter steps = new ProgressCounter(progress);
    Clock clock = context.site().clock();
    KeyFilter filter = context.request().filter();
    try (TargetConnections connections = new TargetConnections(context.targets())) {
      chain.read(
          context.store(),
          entry -> {
            now = clock.millis();
            if (now - flushedAt > FLUSH_MILLIS) {
              connections.await();
              flushedAt = now;
            }
            Key key = entry.copyKey();
            RestoreRules rules = filter.matches(key) ? destinations.of(key) : null;
            if (rules != null) {
              action.on(entry, key, rules, connections);
              connections.queued(entry);
            }
            steps.step();
          });
    }
    steps.report();
  }

  private void offer(
      SnapshotEntry entry,
      Key key,
      RestoreRules rules,
      TargetConnections connections,
      boolean accounted) {
    if (isNeverRestored(entry, key)) {
      counts.superseded.increment();
      counts.conflicting.add(context.conflicts().contains(key) ? 1 : 0);
      return;
    }
    if (rules.isSuperseded(key, entry.cas(), 0)) {
      counts.superseded.increment();
      if (!context.request().dryRun()) {
        connections.use(
            rules.target(),
            to ->
                AddedItems.takeBack(
                    to,
                    rules,
                    key,
                    ValueDigest.of(entry),
                    entry.cas(),
                    0,
                    counts.takenBack::increment));
      }
      return;
    }
    Deadline deadline = rules.deadline(key, entry.cas(), entry.deadline());
    if (deadline.hasPassed(now)) {
      counts.expired.increment();
    } else if (accounted || rules.accountsForLoss(key)) {
      connections.use(rules.target(), to -> add(entry, key, deadline, rules, to));
    } else {
      int size = entry.valueLength();
      connections.use(rules.target(), to -> ifAbsent(to, key, () -> noteUnexplained(key, size)));
    }
  }

  /** An old namespace version would bring a whole group of invalidated items back into view. */
  private boolean isNeverRestored(SnapshotEntry entry, Key key) {
    return NamespaceVersion.is(
            key.bytes(), entry.valueBuffer(), entry.valueOffset(), entry.valueLength())
        || context.conflicts().contains(key);
  }

  private void noteUnexplained(Key key, int size) {
    counts.unexplained.increment();
    if (context.site().journal().isPresent()) {
      missing.add(key, size);
    }
  }

  private void add(
      SnapshotEntry entry, Key key, Deadline deadline, RestoreRules rules, Connection to) {
    Item item =
        new Item(
            key,
            entry.flags(),
            deadline,
            0,
            entry.valueLength(),
            entry.valueBuffer(),
            entry.valueOffset());
    if (context.request().dryRun()) {
      Outcome outcome =
          to.opened().fits(key, item.flags(), item.size()) ? Outcome.DONE : Outcome.TOO_LARGE;
      ifAbsent(to, key, () -> counts.count(key, rules.target(), outcome));
    } else if (context.tracksAdds()) {
      added.add(entry, item, now, rules, to);
    } else {
      to.add(item, (stored, outcome) -> counts.count(stored, rules.target(), outcome));
    }
  }

  /** Runs the action if an add would find the key free, and otherwise counts what it would find. */
  private void ifAbsent(Connection to, Key key, Runnable action) {
    to.inspect(
        key,
        Item.Handler.of(
            held -> counts.present.increment(),
            (missed, why) -> {
              switch (why) {
                case ABSENT -> action.run();
                case PLACEHOLDER -> counts.present.increment();
                case UNADDRESSABLE -> counts.count(key, to.server(), Outcome.UNADDRESSABLE);
              }
            }));
  }

  @Override
  public void close() {
    try (added) {
      missing.close();
    }
  }
}
