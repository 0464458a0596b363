package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.KeyTimeline.Change;
import java.util.List;
import java.util.stream.Stream;

/** Which deadlines a value can have when it is read. */
final class DeadlineRule {
  private final KeyTimeline timeline;
  private final Read read;
  private final List<Span> possible;

  /** An item that came back within the limits may have missed any touch. */
  DeadlineRule(KeyTimeline timeline, Read read, Change origin, boolean cameBack) {
    this.timeline = timeline;
    this.read = read;
    List<Change> givers =
        Stream.of(
                Stream.of(origin),
                timeline.changes(origin.start(), read.end()).filter(change -> change.is(Op.TOUCH)),
                touchesThatRacedASnapshot(origin))
            .flatMap(some -> some)
            .toList();
    possible =
        givers.stream()
            .filter(
                giver ->
                    cameBack || givers.stream().noneMatch(touch -> overrules(touch, giver, origin)))
            .map(giver -> timeline.deadlineOf(giver, read.end()))
            .toList();
  }

  /** A restore cannot tell whether such a touch came before or after the snapshot's read. */
  private Stream<Change> touchesThatRacedASnapshot(Change origin) {
    return timeline.snapshotsOf(origin).stream()
        .filter(held -> held.end() < read.end())
        .flatMap(
            held ->
                timeline
                    .changes(held.start() - Span.DEADLINE_SLACK, origin.start())
                    .filter(change -> change.is(Op.TOUCH) && change.write().isJournaled())
                    .filter(
                        touch ->
                            touch.landedBy() < origin.start() && touch.knownAt() > held.start()));
  }

  /** Once the server has lost the item, only the journal can tell of a touch, and in its order. */
  private boolean overrules(Change touch, Change giver, Change origin) {
    long after = Math.max(giver.landedBy(), origin.landedBy());
    if (!touch.is(Op.TOUCH) || !touch.isBetween(after, read.start())) {
      return false;
    }
    long heldUntil =
        Math.min(
            timeline.nextLoss(touch.start()),
            timeline.deadlineOf(touch, read.end()).from() - Span.DEADLINE_SLACK);
    boolean fromServer = read.source() != Source.STANDBY && read.source() != Source.VAULT;
    return (fromServer && read.end() < heldUntil)
        || (touch.knownAt() < Math.min(heldUntil, read.start())
            && (giver.equals(origin) || giver.knownAt() < touch.start()));
  }

  List<Span> possible() {
    return possible;
  }

  boolean hold() {
    long clock = timeline.serverClockAt(read.start(), read.end());
    Span said = read.expiry();
    Span expiry =
        said == null
            ? new Span(clock, HistoryEntry.NEVER)
            : new Span(said.from() - (read.start() - clock), said.to());
    return possible.stream().anyMatch(expiry::isCloseTo);
  }
}
