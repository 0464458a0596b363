package io.keyjournal.sink.restore;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.sink.site.Writers;
import io.keyjournal.sink.store.Chain;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.Miss;
import io.keyjournal.wire.Outcome;
import java.time.Clock;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;

/** Restores the items that were read from one server. */
final class Lane implements AutoCloseable {
  /** Requests wait to be sent in batches, but not so long that their TTLs go stale. */
  private static final long FLUSH_MILLIS = 250;

  @FunctionalInterface
  private interface Action {
    void on(SnapshotEntry entry, Key key, Route route, TargetConnections connections);
  }

  private final Job job;
  private final Tally tally;
  private final Chain chain;
  private final Routes routes;
  private final Ledger ledger;
  private final Missing missing = new Missing();

  /** Every loss is accounted for: by request, or since every delete would be in the journal. */
  private final boolean restoresAnyLoss;

  private long now;
  private long flushedAt;

  Lane(Job job, Chain chain, Routes routes, History history) {
    this.job = job;
    this.chain = chain;
    this.routes = routes;
    tally = job.tally();
    ledger = new Ledger(history, routes, tally);
    restoresAnyLoss =
        job.request().asTaken()
            || (job.site().writers() == Writers.JOURNALED
                && job.site().journal().isPresent()
                && chain.snapshot().fence().isPresent());
  }

  Ledger ledger() {
    return ledger;
  }

  Missing missing() {
    return missing;
  }

  /** Adds the items whose loss is accounted for, and notes which of the others are missing. */
  void restore(Progress progress) {
    pass(progress, (entry, key, route, to) -> offer(entry, key, route, to, restoresAnyLoss));
  }

  /** Adds the missing items that have turned out to be those of writers that journal. */
  void restoreVouched(Progress progress) {
    if (missing.anyVouched()) {
      pass(
          progress,
          (entry, key, route, to) -> {
            if (missing.takeIfVouched(key)) {
              tally.unexplained.decrement();
              offer(entry, key, route, to, true);
            }
          });
    }
  }

  /** Counts the items that could be restored, and that their targets lack. */
  void countAbsent(LongAdder absent, Progress progress) {
    Item.Handler counting = onMiss(() -> {}, (key, why) -> absent.increment());
    pass(
        progress,
        (entry, key, route, connections) -> {
          if (!isNeverRestored(entry, key)
              && !route.isSuperseded(key, entry.cas(), 0)
              && route.deadline(key, entry.cas(), entry.expiresAt()) > now + 2000) {
            connections.use(route.target(), to -> to.inspect(key, counting));
          }
        });
  }

  private void pass(Progress progress, Action action) {
    if (routes.isEmpty()) {
      return;
    }
    ProgressCounter steps = new ProgressCounter(progress);
    Clock clock = job.site().clock();
    KeyFilter filter = job.request().filter();
    try (TargetConnections connections = new TargetConnections(job.targets())) {
      chain.read(
          job.store(),
          entry -> {
            now = clock.millis();
            if (now - flushedAt > FLUSH_MILLIS) {
              connections.await();
              flushedAt = now;
            }
            Key key = entry.copyKey();
            Route route = filter.matches(key) ? routes.of(key) : null;
            if (route != null) {
              action.on(entry, key, route, connections);
              connections.queued(entry);
            }
            steps.step();
          });
    }
    steps.report();
  }

  private void offer(
      SnapshotEntry entry, Key key, Route route, TargetConnections connections, boolean accounted) {
    if (isNeverRestored(entry, key)) {
      tally.superseded.increment();
      tally.conflicting.add(job.conflicts().contains(key) ? 1 : 0);
      return;
    }
    if (route.isSuperseded(key, entry.cas(), 0)) {
      tally.superseded.increment();
      if (!job.request().dryRun()) {
        connections.use(
            route.target(),
            to ->
                Ledger.takeBack(
                    to, route, key, Digest.of(entry), entry.cas(), 0, tally.takenBack::increment));
      }
      return;
    }
    long deadline = route.deadline(key, entry.cas(), entry.expiresAt());
    if (deadline <= now) {
      tally.expired.increment();
    } else if (accounted || route.accountsForLoss(key)) {
      connections.use(route.target(), to -> add(entry, key, deadline, route, to));
    } else {
      int size = entry.valueLength();
      connections.use(route.target(), to -> ifAbsent(to, key, () -> noteUnexplained(key, size)));
    }
  }

  /** An old namespace version would bring a whole group of invalidated items back into view. */
  private boolean isNeverRestored(SnapshotEntry entry, Key key) {
    return NamespaceVersion.is(
            key.bytes(), entry.valueBuffer(), entry.valueOffset(), entry.valueLength())
        || job.conflicts().contains(key);
  }

  private void noteUnexplained(Key key, int size) {
    tally.unexplained.increment();
    if (job.site().journal().isPresent()) {
      missing.add(key, size);
    }
  }

  private void add(SnapshotEntry entry, Key key, long deadline, Route route, Connection to) {
    Item item =
        new Item(
            key,
            entry.flags(),
            new Deadline(deadline),
            0,
            entry.valueLength(),
            entry.valueBuffer(),
            entry.valueOffset());
    if (job.request().dryRun()) {
      Outcome outcome =
          to.opened().fits(key, item.flags(), item.size()) ? Outcome.DONE : Outcome.TOO_LARGE;
      ifAbsent(to, key, () -> tally.count(key, route.target(), outcome));
    } else if (job.keepsLedger()) {
      Addition addition = new Addition(entry, deadline, now, route, to, ledger, tally);
      to.add(item, addition);
      to.inspect(key, addition);
    } else {
      to.add(item, (added, outcome) -> tally.count(added, route.target(), outcome));
    }
  }

  /** Runs the action if an add would find the key free, and otherwise counts what it would find. */
  private void ifAbsent(Connection to, Key key, Runnable action) {
    to.inspect(
        key,
        onMiss(
            tally.present::increment,
            (missed, why) -> {
              switch (why) {
                case ABSENT -> action.run();
                case PLACEHOLDER -> tally.present.increment();
                case UNADDRESSABLE -> tally.count(key, to.server(), Outcome.UNADDRESSABLE);
              }
            }));
  }

  private static Item.Handler onMiss(Runnable hit, BiConsumer<Key, Miss> miss) {
    return new Item.Handler() {
      @Override
      public void found(Item item) {
        hit.run();
      }

      @Override
      public void missed(Key key, Miss why) {
        miss.accept(key, why);
      }
    };
  }

  @Override
  public void close() {
    try (ledger) {
      missing.close();
    }
  }
}
