package io.keyjournal.faults.deployment;

import io.keyjournal.faults.model.HistoryEntry;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Version;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Draws one thread's calls. A few keys are hot and are raced for; most rest for many seconds. */
public final class CallGenerator {
  private static final long IDS_PER_THREAD = 1_000_000;

  /** The weights are the repeats. */
  private static final List<Op> OPS =
      List.of(Op.SET, Op.SET, Op.SET, Op.SET, Op.UPDATE, Op.UPDATE, Op.TOUCH, Op.DELETE);

  private final Supplier<String> client;
  private final List<KeyFamily> families;
  private final Random random;
  private long lastId;

  /** No two clients have one number, and no two of a client's threads. */
  public CallGenerator(
      Supplier<String> client, int number, int thread, long seed, List<KeyFamily> families) {
    this.client = client;
    this.families = families;
    lastId = number * Version.FIRST_OF_APPS + thread * IDS_PER_THREAD;
    random = new Random(new SplittableRandom(seed ^ lastId).nextLong());
  }

  public boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  public String key(String server) {
    KeyFamily family = families.get(random.nextInt(families.size()));
    return family.key(server, (int) (Math.pow(random.nextDouble(), 3) * KeyFamily.RESERVED));
  }

  public Write write(String server) {
    return write(OPS.get(random.nextInt(OPS.size())), key(server));
  }

  public Write write(Op op, String key) {
    return write(op, key, ttl());
  }

  public Write lastingSet(String key) {
    return write(Op.SET, key, 0);
  }

  private Write write(Op op, String key, int ttl) {
    long now = System.currentTimeMillis();
    return new Write(
        ++lastId, client.get(), op, key, ttl, now, HistoryEntry.NEVER, Outcome.UNKNOWN);
  }

  private int ttl() {
    return switch (random.nextInt(4)) {
      case 0 -> 0;
      case 1 -> random.nextInt(2, 20);
      default -> random.nextInt(100, 100_000);
    };
  }
}
