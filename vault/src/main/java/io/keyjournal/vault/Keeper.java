package io.keyjournal.vault;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's thread: writes the vault while it owns it, and takes over when the owner stops. */
final class Keeper implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Vault.class);
  private static final long PAUSE_MILLIS = 250;
  private static final long TAKEOVER_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Wiring wiring;
  private volatile boolean stopped;
  private String lastFailure = "";
  private long lastBeat = -1;
  private long lastBeatAt;

  /** A node that starts is most often the owner's own restart, so it does not wait. */
  private boolean isNewcomer = true;

  Keeper(Wiring wiring) {
    this.wiring = wiring;
  }

  @Override
  public void run() {
    try (Copier copier = new Copier(wiring.config(), wiring.pulse().copied)) {
      while (!stopped) {
        attempt(copier);
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void stop() {
    stopped = true;
  }

  private void attempt(Copier copier) {
    try {
      Ownership.Status status = wiring.ownership().status();
      if (!isVacant(status)) {
        wiring.pulse().measured(status.checkpoint(), wiring.journal().end());
      } else if (wiring.ownership().take(status)) {
        lead(new Writer(wiring, copier, status.checkpoint()));
      }
    } catch (Ownership.LostException e) {
      LOG.info("the vault was taken over by another node, or set back by its database");
    } catch (RuntimeException | OutOfMemoryError e) {
      report(e);
    } finally {
      wiring.pulse().leading = false;
    }
  }

  private boolean isVacant(Ownership.Status status) {
    if (status.beat() != lastBeat) {
      lastBeat = status.beat();
      lastBeatAt = System.nanoTime();
    }
    return isNewcomer
        || wiring.ownership().isOurs(status)
        || System.nanoTime() - lastBeatAt > TAKEOVER_NANOS;
  }

  private void lead(Writer writer) {
    isNewcomer = false;
    wiring.pulse().leading = true;
    new Coverage(wiring, writer).establish();
    lastFailure = "";
    new Follower(wiring, writer).run();
  }

  private void report(Throwable failure) {
    String cause = Causes.describe(failure);
    if (!stopped && !cause.equals(lastFailure)) {
      LOG.warn(
          "the vault is held up, and keeps trying: {}",
          cause,
          failure instanceof KeyJournalException ? null : failure);
    }
    lastFailure = cause;
  }
}
