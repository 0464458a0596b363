package io.keyjournal.faults.load;

import io.keyjournal.faults.deployment.CallGenerator;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.ProxiedApp;
import io.keyjournal.faults.deployment.Wait;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import java.util.List;

/**
 * A product that put nothing back would break few promises, so it must first show that it does. It
 * has keys of its own, so that the outcome does not depend on how many calls the apps get to make.
 */
public final class RecoveryProof {
  public static final String FLOODED = KeyFamily.SERVERS.get(0);
  public static final String KILLED = KeyFamily.SERVERS.get(1);

  private static final String EVICTED_SESSION = KeyFamily.SESSION.key(FLOODED, KeyFamily.RESERVED);
  private static final String LOST_SESSION = KeyFamily.SESSION.key(KILLED, KeyFamily.RESERVED);
  private static final String RESTORED = KeyFamily.PLAIN.key(KILLED, KeyFamily.RESERVED);

  /** After those of {@link DirectLoad}. */
  private static final int THREAD = 9;

  private final Deployment deployment;
  private final Operator operator;
  private final HistoryLog notes;
  private final CallGenerator calls = new CallGenerator(() -> Write.PLAIN, 0, THREAD, 0, List.of());

  public RecoveryProof(Deployment deployment, Operator operator, HistoryLog notes) {
    this.deployment = deployment;
    this.operator = operator;
    this.notes = notes;
  }

  /**
   * Whether a restore puts a value back, and the guard a lost and an evicted one.
   *
   * @param harm floods the one server, and kills the other
   */
  public boolean succeeds(Runnable harm) {
    ProxiedApp app = deployment.proxiedApp();
    for (String key : List.of(EVICTED_SESSION, LOST_SESSION)) {
      Wait.until("a session is stored", () -> app.stores(key));
    }
    try (PlainClient client = new PlainClient(deployment.cache(KILLED))) {
      client.write(calls.lastingSet(RESTORED), notes);
    }
    operator.snapshot(false, 0);

    harm.run();
    boolean evicted = !isHeld(EVICTED_SESSION);
    operator.restore(null, 0);
    return evicted && isHeld(RESTORED) && app.finds(EVICTED_SESSION) && app.finds(LOST_SESSION);
  }

  private boolean isHeld(String key) {
    try (PlainClient client = new PlainClient(deployment.cache(KeyFamily.serverOf(key)))) {
      Read read = client.read(Source.SERVER, key);
      notes.add(read);
      return read.version() != null;
    }
  }
}
