package io.keyjournal.server.metrics;

import io.keyjournal.replication.mirror.MirrorStatus;

/** A mirror's metrics, for a {@link MetricsEndpoint}. */
public final class MirrorMetrics {
  private MirrorMetrics() {}

  public static void report(MirrorStatus status, Samples samples) {
    samples.gauge(
        "mirror_lag_seconds",
        "How long ago the standbys last held every journaled change",
        status.lag().toMillis() / 1000.0);
    samples.gauge("mirror_lag_events", "Events that are not applied yet", status.lagEvents());
    samples.gauge(
        "mirror_problems", "Servers, and Kafka, that do not answer", status.problems().size());
    samples.counter("mirror_copied", "Items written to a standby", status.copied());
    samples.counter("mirror_deleted", "Items removed from a standby", status.deleted());
    samples.counter("mirror_rejected", "Items that could not be copied", status.rejected());
  }
}
