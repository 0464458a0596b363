package io.keyjournal.faults;

import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.KeyFamily;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * What a run does.
 *
 * @param seed decides every call and job, though not how they interleave
 * @param nodesPerRole with more than one, the vault is in PostgreSQL
 */
record FaultPlan(long seed, int nodesPerRole, List<PlannedFault> faults) {
  /** Longer than Kafka takes to give a silent node's work to another. */
  private static final int LONG_OUTAGE_MILLIS = 13_000;

  /** One fault, which lasts so long after a delay of so long, in milliseconds. */
  record PlannedFault(FaultKind kind, String target, int outage, int delay) {}

  /** Goes through every kind of fault in a shuffled order, so that none is left out for long. */
  static FaultPlan draw(long seed, int nodesPerRole, int count) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<PlannedFault> faults = new ArrayList<>();
    while (faults.size() < count) {
      List<PlannedFault> round = everyFault(nodesPerRole, random);
      Collections.shuffle(round, random);
      faults.addAll(round);
    }
    return new FaultPlan(seed, nodesPerRole, List.copyOf(faults.subList(0, count)));
  }

  private static List<PlannedFault> everyFault(int nodesPerRole, Random random) {
    List<PlannedFault> round = new ArrayList<>();
    BiConsumer<String, List<FaultKind>> add =
        (target, kinds) -> kinds.forEach(kind -> round.add(timed(kind, target, random)));
    List<FaultKind> toProcess = List.of(FaultKind.KILL, FaultKind.PAUSE, FaultKind.RESTART);
    add.accept(Fault.KAFKA, toProcess);
    Deployment.nodeNames(nodesPerRole).forEach(node -> add.accept(node, toProcess));
    Deployment.APPS.forEach(app -> add.accept(app, List.of(FaultKind.KILL, FaultKind.PAUSE)));
    add.accept(Deployment.MIRROR, List.of(FaultKind.KILL));
    for (String server : KeyFamily.SERVERS) {
      // Most promises are about what follows a loss.
      add.accept(
          server,
          List.of(
              FaultKind.KILL, FaultKind.KILL, FaultKind.KILL, FaultKind.PAUSE, FaultKind.FLUSH));
      add.accept(server, List.of(FaultKind.FLOOD, FaultKind.FLOOD, FaultKind.FLOOD));
    }
    Stream.concat(KeyFamily.SERVERS.stream(), Stream.of(Fault.KAFKA))
        .flatMap(server -> Stream.of(Fault.appsTo(server), Deployment.nodesTo(server)))
        .forEach(link -> add.accept(link, List.of(FaultKind.CUT, FaultKind.STALL)));
    return round;
  }

  private static PlannedFault timed(FaultKind kind, String target, Random random) {
    int outage = random.nextInt(8) == 0 ? LONG_OUTAGE_MILLIS : random.nextInt(4000);
    return new PlannedFault(kind, target, outage, random.nextInt(3000));
  }
}
