package io.keyjournal.index.purge;

import io.keyjournal.api.PurgeRequest;
import io.keyjournal.api.PurgeResult;
import io.keyjournal.core.Key;
import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.index.store.Sources;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.wire.Outcome;
import io.keyjournal.wire.RateLimit;
import io.keyjournal.wire.ServerPool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Deletes one purge's keys, and journals each once its server has answered. Thread-safe. */
final class Deleter {
  private static final int MAX_STEP = 10_000;

  private final String job;
  private final boolean force;
  private final KeyFilter guard;
  private final boolean announced;
  private final ServerPool pool;
  private final Publisher.Batch journal;
  private final Progress progress;
  private final RateLimit rate;
  private final int step;
  private final LongAdder deleted = new LongAdder();
  private final LongAdder rejected = new LongAdder();

  /** A purge is announced if a marker in the journal already stands for all of its keys. */
  Deleter(
      String job,
      PurgeRequest request,
      KeyFilter guard,
      boolean announced,
      ServerPool pool,
      Publisher.Batch journal,
      Progress progress) {
    this.job = job;
    force = request.force();
    this.guard = guard;
    this.announced = announced;
    this.pool = pool;
    this.journal = journal;
    this.progress = progress;
    rate = RateLimit.perSecond(request.rate());
    // A slow purge still hears of a cancel, and shows progress, several times a second.
    step = request.rate() == 0 ? MAX_STEP : (int) Math.min(MAX_STEP, request.rate() / 4 + 1);
  }

  void delete(Server server, List<Key> matches) {
    List<Key> keys = permitted(matches);
    for (int from = 0; from < keys.size() && pool.isReachable(server); from += step) {
      progress.stopIfCancelled();
      deleteStep(server, keys.subList(from, Math.min(keys.size(), from + step)));
    }
  }

  /** For keys that no server holds, but a backup or the vault may. */
  void forget(List<Key> matches) {
    journal(permitted(matches), "", false, System.currentTimeMillis());
  }

  /** Guarded keys may have been written since the purge was checked. */
  private List<Key> permitted(List<Key> keys) {
    return force || guard.match().isEmpty()
        ? keys
        : keys.stream().filter(key -> !guard.matches(key)).toList();
  }

  private void deleteStep(Server server, List<Key> keys) {
    List<Key> guarded = announced ? List.of() : keys.stream().filter(guard::matches).toList();
    if (!guarded.isEmpty()) {
      // The vault must let go first, or the next miss would put the item back.
      journal(guarded, "", false, System.currentTimeMillis());
      journal.await();
    }
    long sentAfter = System.currentTimeMillis();
    List<Key> held = new ArrayList<>(keys.size());
    List<Key> absent = new ArrayList<>();
    Outcome.Handler handler =
        (key, outcome) -> note(key, outcome, outcome == Outcome.DONE ? held : absent);
    try {
      pool.use(
          server,
          connection -> {
            connection.limit(rate);
            keys.forEach(key -> connection.delete(key, handler));
          });
    } finally {
      count(held.size());
      journal(held, server.name(), true, sentAfter);
      journal(absent, server.name(), false, sentAfter);
    }
    progress.advance(keys.size());
  }

  private void note(Key key, Outcome outcome, List<Key> gone) {
    if (outcome.isRejected()) {
      rejected.increment();
    } else {
      gone.add(key);
    }
  }

  private void journal(List<Key> keys, String server, boolean found, long time) {
    keys.forEach(
        key -> journal.add(new Command.PurgeDelete(key, server, job, found, time, Sources.PURGE)));
  }

  /** Adds to the items that servers let go. */
  void count(long items) {
    deleted.add(items);
  }

  PurgeResult result(Target target) {
    return new PurgeResult(
        deleted.sum(), rejected.sum(), target.unreachable(), target.uncrawlable());
  }
}
