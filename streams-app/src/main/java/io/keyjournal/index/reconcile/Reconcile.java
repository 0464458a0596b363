package io.keyjournal.index.reconcile;

import io.keyjournal.api.ReconcileResult;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.journal.Journal;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.ServerStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes the index agree with the servers, by journaling the differences. Keep one on each node: it
 * remembers each server's counters from one run to the next, which tell why items went. Runs take
 * turns.
 */
public final class Reconcile {
  private final KeyIndex index;
  private final Journal journal;
  private final ConnectionSettings settings;
  private final Lock turn = new ReentrantLock();
  private final Map<String, ServerStats> readings = new HashMap<>();

  public Reconcile(KeyIndex index, Journal journal, ConnectionSettings settings) {
    this.index = index;
    this.journal = journal;
    this.settings = settings;
  }

  /** Returns once the index shows what was found. */
  public ReconcileResult run(List<Server> servers, Progress progress) {
    List<Server> listed = servers.stream().map(server -> index.server(server.name())).toList();
    while (!turn.tryLock()) {
      progress.stopIfCancelled();
      Threads.sleep(50);
    }
    try (Round round = new Round(index, journal, settings, listed, progress)) {
      return round.run(readings);
    } finally {
      turn.unlock();
    }
  }
}
