package io.keyjournal.sink.snapshot;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.ProgressCounter;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.sink.store.Part;
import io.keyjournal.sink.store.PartWriter;
import io.keyjournal.sink.store.SnapshotWriter;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.Outcome;
import io.keyjournal.wire.RateLimit;
import io.keyjournal.wire.ServerPool;
import io.keyjournal.wire.ServerStats;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** Writes every server's part of one snapshot, in parallel, and keeps what became of each. */
final class SnapshotRun {

  private final ServerPool survey;
  private final ColdRule coldRule;
  private final RateLimit rate;
  private final Map<Server, Part> parts = new ConcurrentHashMap<>();

  private final List<String> notes = new CopyOnWriteArrayList<>();
  private final AtomicLong vanished = new AtomicLong();

  SnapshotRun(ServerPool survey, ColdRule coldRule, RateLimit rate) {

    this.survey = survey;
    this.coldRule = coldRule;
    this.rate = rate;
  }

  /** Throws if no server gave its part. */
  void run(SnapshotWriter draft, Selector selector, Progress progress) {
    Parallel.forEach(
        survey.answered().entrySet(),
        progress,
        (server, lane) -> {
          try (PartWriter writer = draft.part(server.getKey())) {
            capture(server.getKey(), server.getValue(), writer, selector, lane);
          } catch (PartCopier.StoreFailure e) {
            throw e.outage;
          }
        });
    if (parts.isEmpty()) {
      throw ServerPool.noneLeft(survey.unreachable());
    }
  }

  private void capture(
      Server server, ServerStats stats, PartWriter writer, Selector selector, Progress progress) {
    PartCopier copier;
    Selector.Census census;
    try (Connection connection = survey.open(server).limit(rate)) {
      copier = new PartCopier(connection, writer);
      ProgressCounter steps = new ProgressCounter(progress);
      census = selector.select(server, copier, steps, progress);
      connection.await();
      steps.report();
    } catch (UnavailableException e) {
      survey.giveUp(server, e);
      return;
    }
    vanished.addAndGet(copier.vanished());
    boolean cold = coldRule.isCold(server, stats, census.held());
    boolean partial = !census.complete() || copier.unaddressable() > 0;
    parts.put(
        server,
        new Part(
            server, stats.run(), stats.flushes(), census.held(), cold, partial, writer.finish()));
    explain(server, cold, census, copier);
  }

  private void explain(Server server, boolean cold, Selector.Census census, PartCopier copier) {
    if (cold) {
      notes.add(
          server
              + " has restarted and holds under half of what it did, so a restore takes its last"
              + " good snapshot instead of this one");
    }
    if (!census.complete()) {
      notes.add(server + " forbids crawls, so keys that were never journaled are missing");
    }
    if (copier.unaddressable() > 0) {
      notes.add(
          "%d items of %s are missing: %s"
              .formatted(copier.unaddressable(), server, Outcome.UNADDRESSABLE.problem()));
    }
  }

  /** In the order of the request. */
  List<Part> parts() {
    return survey.answered().keySet().stream().filter(parts::containsKey).map(parts::get).toList();
  }

  List<String> notes() {
    return notes;
  }

  long vanished() {
    return vanished.get();
  }
}
