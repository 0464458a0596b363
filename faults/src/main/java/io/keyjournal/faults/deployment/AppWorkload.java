package io.keyjournal.faults.deployment;

import io.keyjournal.faults.model.AppCallRule;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.KeyFamily;
import java.util.List;
import java.util.function.Supplier;

/** The threads of one app, each of which keeps calling on some kinds of key. */
final class AppWorkload {
  static final List<KeyFamily> GUARDED =
      List.of(KeyFamily.SESSION, KeyFamily.QUOTA, KeyFamily.CART);
  static final List<KeyFamily> UNGUARDED =
      List.of(KeyFamily.PAGE, KeyFamily.VIEWS, KeyFamily.SHARED);

  private static final int WRITES_PER_FLUSH = 4000;

  private final Workers workers;
  private final Supplier<String> name;
  private final int number;
  private final long seed;
  private int threads;

  AppWorkload(Workers workers, Supplier<String> name, int number, long seed) {
    this.workers = workers;
    this.name = name;
    this.number = number;
    this.seed = seed;
  }

  CallGenerator newThread(List<KeyFamily> families) {
    return new CallGenerator(name, number, threads++, seed, families);
  }

  /** Starts a thread, which pauses for so many milliseconds before each call. */
  void keepCalling(AppClient client, List<KeyFamily> families, String server, int pause) {
    CallGenerator calls = newThread(families);
    boolean flushes = !families.get(0).failsOver();
    workers.repeat(() -> pause, () -> reporting(() -> step(client, calls, server, flushes)));
  }

  /** Xmemcached's own failures are checked exceptions, which an app is ready for. */
  private static void reporting(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      System.err.println(AppCallRule.THREW + e);
    }
  }

  private static void step(AppClient client, CallGenerator calls, String server, boolean flushes) {
    if (!client.isWorthCalling()) {
      return;
    }
    if (calls.oneIn(2)) {
      client.read(calls.key(server));
    } else if (flushes && calls.oneIn(WRITES_PER_FLUSH)) {
      client.write(calls.write(Op.DELETE, KeyFamily.globOn(server)));
    } else {
      client.write(calls.write(server));
    }
  }
}
