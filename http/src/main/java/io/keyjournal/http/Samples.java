package io.keyjournal.http;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.Map;

/**
 * Collects the values of one scrape. Names get {@code keyjournal_}, and counters {@code _total}.
 */
public final class Samples {
  private static final String PREFIX = "keyjournal_";

  private final Map<String, GaugeSnapshot.Builder> gauges;
  private final Map<String, CounterSnapshot.Builder> counters;
  private final Labels labels;

  public Samples() {
    this(new HashMap<>(), new HashMap<>(), Labels.EMPTY);
  }

  private Samples(
      Map<String, GaugeSnapshot.Builder> gauges,
      Map<String, CounterSnapshot.Builder> counters,
      Labels labels) {
    this.gauges = gauges;
    this.counters = counters;
    this.labels = labels;
  }

  /** The same scrape, with one more label on what is added through the result. */
  public Samples with(String label, String value) {
    return new Samples(gauges, counters, labels.add(label, value));
  }

  public void gauge(String name, String help, boolean value) {
    gauge(name, help, value ? 1 : 0);
  }

  public void gauge(String name, String help, long value) {
    gauge(name, help, (double) value);
  }

  public void gauge(String name, String help, double value) {
    gauges
        .computeIfAbsent(name, unused -> GaugeSnapshot.builder().name(PREFIX + name).help(help))
        .dataPoint(GaugeDataPointSnapshot.builder().labels(labels).value(value).build());
  }

  public void counter(String name, String help, long value) {
    counters
        .computeIfAbsent(name, unused -> CounterSnapshot.builder().name(PREFIX + name).help(help))
        .dataPoint(CounterDataPointSnapshot.builder().labels(labels).value((double) value).build());
  }

  public MetricSnapshots snapshots() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
    counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
    return all.build();
  }
}
