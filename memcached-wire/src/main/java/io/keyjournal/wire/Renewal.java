package io.keyjournal.wire;

import io.keyjournal.core.Run;
import io.keyjournal.core.operation.UnavailableException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Moves to a new socket of the same run, before a server's idle timeout can close the old one. */
final class Renewal {
  private final Wire wire;
  private final ConnectionSettings settings;
  private final Run run;
  private final long keptNanos;
  private long usedAt = System.nanoTime();

  Renewal(Wire wire, ConnectionSettings settings, ServerStats opened) {
    this.wire = wire;
    this.settings = settings;
    run = opened.run();
    keptNanos = TimeUnit.SECONDS.toNanos(opened.options().idleSeconds()) / 2;
  }

  /** Every request that was sent earlier must have been answered. */
  void beforeSending() throws IOException {
    if (System.nanoTime() - usedAt > keptNanos) {
      Wire fresh = Handshake.open(wire.server(), settings);
      // The wire's own buffer holds requests, which must not go to another run.
      wire.takeSocketOf(fresh);
      if (!ServerStats.read(fresh).run().equals(run)) {
        throw new UnavailableException("memcached at " + wire.server() + " has restarted");
      }
    }
    usedAt = System.nanoTime();
  }
}
