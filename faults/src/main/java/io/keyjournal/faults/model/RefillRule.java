package io.keyjournal.faults.model;

import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryEntry.Restore;
import io.keyjournal.faults.model.Promise.Violation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that refills and the losses of a server's memory go together. */
public final class RefillRule {
  private RefillRule() {}

  /** The servers whose last kill has no refill after it that went to its end. */
  public static List<Violation> missing(List<Fault> faults, List<Restore> restores) {
    return KeyFamily.SERVERS.stream()
        .flatMap(
            server ->
                starts(faults, server, fault -> fault.kind() == FaultKind.KILL)
                    .descendingSet()
                    .stream()
                    .limit(1)
                    .filter(
                        kill ->
                            refills(restores, server)
                                .noneMatch(job -> isDone(job) && job.end() > kill))
                    .map(
                        kill ->
                            Promise.REFILLS_FOLLOW_LOSSES.brokenBy(
                                "no refill followed the kill of %s at %d".formatted(server, kill))))
        .toList();
  }

  /**
   * The refills of a server that had lost nothing since its last one. A refill may be asked for
   * just as the next loss strikes, so one loss without a refill of its own is carried over.
   */
  static List<Violation> needless(List<Fault> faults, List<Restore> restores) {
    List<Violation> violations = new ArrayList<>();
    for (String server : KeyFamily.SERVERS) {
      NavigableSet<Long> losses = starts(faults, server, Fault::empties);
      long last = Long.MIN_VALUE;
      int owed = 0;
      for (Restore refill : refills(restores, server).toList()) {
        int lost = losses.subSet(last, false, refill.start(), true).size();
        owed = lost == 0 ? owed : Math.min(2, lost + Math.min(owed, 1));
        last = refill.start();
        if (owed == 0) {
          violations.add(
              Promise.REFILLS_FOLLOW_LOSSES.brokenBy("nothing was lost before " + refill));
        } else if (isDone(refill)) {
          owed--;
        }
      }
    }
    return violations;
  }

  private static boolean isDone(Restore refill) {
    return refill.ending() != Restore.Ending.BROKEN_OFF;
  }

  private static NavigableSet<Long> starts(
      List<Fault> faults, String server, Predicate<Fault> chosen) {
    return faults.stream()
        .filter(fault -> fault.target().equals(server) && chosen.test(fault))
        .map(Fault::start)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Stream<Restore> refills(List<Restore> restores, String server) {
    return restores.stream()
        .filter(job -> job.refill() && job.servers().contains(server))
        .sorted(Comparator.comparingLong(Restore::start));
  }
}
