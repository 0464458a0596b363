package io.keyjournal.server.metrics;

import io.keyjournal.api.GuardStatus;
import io.keyjournal.core.thread.BackgroundTask;
import io.keyjournal.http.Samples;
import io.keyjournal.vault.Vault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts the vault's keys now and then, which is too slow to do for a request. */
public final class VaultMonitor implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final int IDLE_FOR_EACH_BUSY = 50;

  private final Vault vault;
  private final BackgroundTask task;
  private volatile GuardStatus.@Nullable Keys counts;
  private long dueAt = System.nanoTime();

  public VaultMonitor(Vault vault) {
    this.vault = vault;
    task = BackgroundTask.start("vault-watch", PAUSE, this::count);
  }

  /** The longer a count takes the rarer it is, so that it stays a small share of the load. */
  private void count() {
    long start = System.nanoTime();
    if (!vault.isReady()) {
      counts = null;
    } else if (start - dueAt >= 0) {
      Vault.Counts now = vault.counts();
      counts = new GuardStatus.Keys(now.protectedKeys(), now.pendingKeys(), now.unprotectedKeys());
      dueAt = start + (System.nanoTime() - start) * IDLE_FOR_EACH_BUSY;
    }
  }

  public Optional<GuardStatus.Keys> counts() {
    return Optional.ofNullable(counts);
  }

  public void report(Samples samples) {
    Vault.Metrics now = vault.metrics();
    samples.gauge(
        "vault_up", "Whether the vault hears from its database and Kafka", vault.isReady());
    samples.gauge("vault_lag_events", "Events that the vault has yet to apply", now.lagEvents());
    samples.counter("vault_copied", "Values that this node read into the vault", now.copied());
    Map.of("hit", now.hits(), "miss", now.misses(), "doubt", now.doubts())
        .forEach(
            (outcome, count) ->
                samples
                    .with("outcome", outcome)
                    .counter("vault_lookups", "Lookups on this node", count));
    counts()
        .map(
            n ->
                Map.of(
                    "protected",
                    n.inVault(),
                    "pending",
                    n.pending(),
                    "unprotected",
                    n.unprotected()))
        .orElse(Map.of())
        .forEach(
            (state, count) ->
                samples
                    .with("state", state)
                    .gauge("guarded_keys", "Keys that match the guard", count));
  }

  @Override
  public void close() {
    task.close();
  }
}
