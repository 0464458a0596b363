package io.keyjournal.faults;

import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.Note.Fault;
import io.keyjournal.faults.model.Note.Harm;
import io.keyjournal.faults.site.Site;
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
record Plan(long seed, int nodesPerRole, List<Blow> blows) {
  /** Longer than Kafka takes to give a silent node's work to another. */
  private static final int LONG_OUTAGE_MILLIS = 13_000;

  /** One fault, which lasts so long after a calm of so long, in milliseconds. */
  record Blow(Harm harm, String target, int outage, int calm) {}

  /** Deals from a shuffled deck of every kind of fault, so that none is left out for long. */
  static Plan draw(long seed, int nodesPerRole, int faults) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Blow> blows = new ArrayList<>();
    while (blows.size() < faults) {
      List<Blow> deck = deck(nodesPerRole, random);
      Collections.shuffle(deck, random);
      blows.addAll(deck);
    }
    return new Plan(seed, nodesPerRole, List.copyOf(blows.subList(0, faults)));
  }

  private static List<Blow> deck(int nodesPerRole, Random random) {
    List<Blow> deck = new ArrayList<>();
    BiConsumer<String, List<Harm>> add =
        (target, harms) -> harms.forEach(harm -> deck.add(timed(harm, target, random)));
    List<Harm> toProcess = List.of(Harm.KILL, Harm.PAUSE, Harm.RESTART);
    add.accept(Fault.KAFKA, toProcess);
    Site.nodeNames(nodesPerRole).forEach(node -> add.accept(node, toProcess));
    Site.APPS.forEach(app -> add.accept(app, List.of(Harm.KILL, Harm.PAUSE)));
    add.accept(Site.MIRROR, List.of(Harm.KILL));
    for (String server : Family.SERVERS) {
      // Most promises are about what follows a loss.
      add.accept(server, List.of(Harm.KILL, Harm.KILL, Harm.KILL, Harm.PAUSE, Harm.FLUSH));
      add.accept(server, List.of(Harm.FLOOD, Harm.FLOOD, Harm.FLOOD));
    }
    Stream.concat(Family.SERVERS.stream(), Stream.of(Fault.KAFKA))
        .flatMap(server -> Stream.of(Fault.appsTo(server), Site.nodesTo(server)))
        .forEach(link -> add.accept(link, List.of(Harm.CUT, Harm.STALL)));
    return deck;
  }

  private static Blow timed(Harm harm, String target, Random random) {
    int outage = random.nextInt(8) == 0 ? LONG_OUTAGE_MILLIS : random.nextInt(4000);
    return new Blow(harm, target, outage, random.nextInt(3000));
  }
}
