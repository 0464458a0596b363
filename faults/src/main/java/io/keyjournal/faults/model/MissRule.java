package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.VaultAnswer;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.KeyTimeline.Change;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;

/** Whether a key was missed that had to be there. Each answer is the evidence, if it had to. */
final class MissRule {
  /** After a server is back, by when the apps have regained it. */
  private static final long RECONNECT_MILLIS = 5000;

  private final KeyTimeline timeline;
  private final RunHistory history;
  private final Read read;

  MissRule(KeyTimeline timeline, Read read) {
    this.timeline = timeline;
    this.read = read;
    history = timeline.history();
  }

  /** The last set before the read, if nothing but keyjournal can have removed the key since. */
  Optional<Change> standing() {
    return lastSetOnServer().filter(set -> removals(set).isEmpty());
  }

  private Optional<Change> lastSetOnServer() {
    return timeline
        .last(Op.SET, read.start())
        .filter(set -> read.source() != Source.VAULT && read.source() != Source.STANDBY)
        .filter(set -> timeline.nextLoss(set.start()) > read.end())
        .filter(set -> !mayBeTakenForStale(set));
  }

  /**
   * While a server is away or just back, a guarded write removes its key from every server, whether
   * or not it then succeeds. An app must still get the value.
   */
  private boolean mayBeTakenForStale(Change set) {
    return timeline.family().isGuarded()
        && read.source() != Source.LIBRARY
        && timeline.calls(set.start(), read.end()).anyMatch(this::metAnOutage);
  }

  private boolean metAnOutage(Change call) {
    String server = KeyFamily.serverOf(read.key());
    return !call.is(Op.TOUCH)
        && history
            .faults(call.start() - RECONNECT_MILLIS, history.endOf(call.write()))
            .anyMatch(fault -> fault.keepsAppsFrom(server));
  }

  private List<Change> removals(Change set) {
    return timeline
        .changes(set.start(), read.end())
        .filter(change -> timeline.mayRemove(change, read.end()))
        .toList();
  }

  /** The last set, if a snapshot had it, and only a purge removed it that was then undone. */
  Optional<Change> unpurged() {
    return lastSetOnServer()
        .filter(
            set -> {
              List<Change> removals = removals(set);
              return removals.size() == 1
                  && wasUndone(removals.get(0))
                  && wasSavedBefore(removals.get(0), set);
            });
  }

  /** A purge that was killed may not have journaled its deletes. */
  private boolean wasUndone(Change purge) {
    return purge.isPurge()
        && history.faults(purge.start(), purge.landedBy()).noneMatch(Fault::hitsService)
        && timeline
            .restores(purge.start(), read.start())
            .filter(undo -> undo.ending() == Restore.Ending.WHOLE && undo.end() < read.start())
            .anyMatch(undo -> Objects.equals(undo.undoes(), purge.write().id()));
  }

  private boolean wasSavedBefore(Change purge, Change set) {
    return timeline.snapshotsOf(set).stream()
        .filter(held -> held.end() < purge.start())
        .anyMatch(held -> timeline.calls(held.start(), read.end()).allMatch(purge::equals));
  }

  /** What the vault last served before an app's miss, if nothing can have ended that since. */
  Optional<Read> inVault() {
    return timeline
        .reads(Source.VAULT)
        .backFrom(read.source() == Source.LIBRARY ? read.start() : Long.MIN_VALUE)
        .filter(held -> held.end() < read.start())
        .findFirst()
        .filter(
            held ->
                held.expiry() != null && held.expiry().from() - Span.DEADLINE_SLACK > read.end())
        .filter(held -> !history.hasVaultRecheck(held.start(), read.end()))
        .filter(held -> timeline.calls(held.start(), read.end()).findAny().isEmpty());
  }

  /**
   * The last set of a guarded key, if the sink has its value and that of each write since, and
   * nothing can have ended the key. What became of the servers does not matter.
   */
  Optional<Change> acknowledged() {
    if (!timeline.family().isGuarded()
        || (read.source() != Source.LIBRARY && read.source() != Source.VAULT)) {
      return Optional.empty();
    }
    return timeline
        .last(Op.SET, read.start())
        .filter(set -> !history.hasVaultRecheck(set.start(), read.end()))
        .filter(
            set ->
                timeline
                    .calls(set.start(), read.end())
                    .filter(Change::mayHaveEffect)
                    .allMatch(
                        call -> !timeline.mayRemove(call, read.end()) && reachedTheSink(call)));
  }

  /** The vault reads the value of an update that overlaps another call from memcached. */
  private boolean reachedTheSink(Change call) {
    Write write = call.write();
    boolean isUpdate = call.is(Op.UPDATE) || (timeline.family().isCounter() && call.is(Op.SET));
    return call.is(Op.TOUCH)
        || (sinkRanThroughout(write)
            && (!isUpdate || timeline.calls(call.start(), call.landedBy()).allMatch(call::equals)));
  }

  /** The vault answered this app before the write and after it, and nothing struck in between. */
  private boolean sinkRanThroughout(Write write) {
    long end = history.endOf(write);
    NavigableMap<Long, VaultAnswer> answers = history.vaultAnswers(write.client());
    Map.Entry<Long, VaultAnswer> before = answers.lowerEntry(write.start());
    Map.Entry<Long, VaultAnswer> after = answers.higherEntry(end);
    return end - write.start() < AppCallRule.TIMEOUT_MILLIS
        && before != null
        && answers
            .subMap(before.getKey(), true, after == null ? end : after.getKey(), true)
            .values()
            .stream()
            .allMatch(VaultAnswer::answered)
        && history.faults(before.getValue().start(), end).noneMatch(Fault::hitsService);
  }
}
