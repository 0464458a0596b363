package io.keyjournal.faults;

import io.keyjournal.core.Glob;
import io.keyjournal.core.Key;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.KeyFamily;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a run does.
 *
 * @param seed decides every call and job, though not how they interleave
 */
record FaultPlan(long seed, Deployment.Size size, List<PlannedFault> faults) {
  /** The target of a reboot or a power cut. */
  static final String HOST = "host";

  /** Longer than Kafka takes to give a silent node's work to another. */
  private static final int LONG_OUTAGE_MILLIS = 13_000;

  /** One fault, which lasts so long after a delay of so long, in milliseconds. */
  record PlannedFault(FaultKind kind, String target, int outage, int delay) {
    /** Such as {@code kill:sink}, whichever sink it is. */
    String label() {
      String part = target.replaceAll("\\d", "").replaceAll("\\b[ab]$", "memcached");
      return kind.name().toLowerCase(Locale.ROOT).replace('_', '-') + ":" + part;
    }

    /** A name is a glob for the whole label, or for either half. */
    boolean isAmong(List<Glob> names) {
      return Stream.concat(Stream.of(label()), Stream.of(label().split(":", -1)))
          .anyMatch(text -> names.stream().anyMatch(name -> name.matches(Key.of(text))));
    }
  }

  /** Goes through every chosen fault in a shuffled order, so that none is left out for long. */
  static FaultPlan draw(
      long seed, Deployment.Size size, int count, Predicate<PlannedFault> chosen) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<PlannedFault> faults = new ArrayList<>();
    while (faults.size() < count) {
      List<PlannedFault> round = everyFault(size, random);
      round.removeIf(chosen.negate());
      if (round.isEmpty()) {
        throw new BadInputException("this deployment has no such kind of fault");
      }
      Collections.shuffle(round, random);
      faults.addAll(round);
    }
    return new FaultPlan(seed, size, List.copyOf(faults.subList(0, count)));
  }

  boolean cutsPower() {
    return faults.stream().anyMatch(fault -> fault.kind() == FaultKind.POWER_CUT);
  }

  /** Those that start no JVM cost next to nothing, and come several times. */
  private static List<PlannedFault> everyFault(Deployment.Size size, Random random) {
    Round round = new Round(new ArrayList<>(), random);
    round.add(1, HOST, FaultKind.REBOOT, FaultKind.POWER_CUT);
    for (String process : Stream.concat(size.brokers().stream(), size.nodes().stream()).toList()) {
      round.add(1, process, FaultKind.KILL, FaultKind.RESTART);
      round.add(2, process, FaultKind.PAUSE);
    }
    for (String app : Deployment.APPS) {
      round.add(4, app, FaultKind.KILL, FaultKind.PAUSE, FaultKind.CLOCK_STEP);
    }
    round.add(4, Write.PROXY, FaultKind.KILL, FaultKind.PAUSE, FaultKind.RESTART);
    round.add(1, Deployment.MIRROR, FaultKind.KILL);
    for (String server : KeyFamily.SERVERS) {
      // Most promises are about what follows a loss.
      round.add(8, server, FaultKind.KILL, FaultKind.FLOOD, FaultKind.WARM_RESTART);
      round.add(3, server, FaultKind.PAUSE, FaultKind.FLUSH);
      round.add(4, Fault.appsTo(server), FaultKind.CUT, FaultKind.STALL);
      round.add(3, Deployment.nodesTo(server), FaultKind.CUT, FaultKind.STALL);
    }
    round.add(4, Fault.appsTo(Fault.KAFKA), FaultKind.CUT, FaultKind.STALL);
    round.add(3, Deployment.nodesTo(Fault.KAFKA), FaultKind.CUT, FaultKind.STALL);
    if (size == Deployment.Size.FULL) {
      round.add(3, Fault.POSTGRES, FaultKind.KILL);
      round.add(3, Deployment.nodesTo(Fault.POSTGRES), FaultKind.CUT, FaultKind.STALL);
    }
    return round.faults;
  }

  private record Round(List<PlannedFault> faults, Random random) {
    void add(int times, String target, FaultKind... kinds) {
      for (FaultKind kind : kinds) {
        for (int n = 0; n < times; n++) {
          int outage = random.nextInt(25) == 0 ? LONG_OUTAGE_MILLIS : random.nextInt(2000);
          faults.add(new PlannedFault(kind, target, outage, random.nextInt(1600)));
        }
      }
    }
  }
}
