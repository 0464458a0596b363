package io.keyjournal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiResponse;
import io.keyjournal.core.Pool;
import io.keyjournal.core.thread.BackgroundTask;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A process's metrics, each with the label {@code pool}. */
final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Consumer<Samples>> sources = new CopyOnWriteArrayList<>();
  private final Pool pool;

  Metrics(Pool pool) {
    this.pool = pool;
    registry.config().commonTags("pool", pool.name());
    new JvmMemoryMetrics().bindTo(registry);
    new ProcessorMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
    registry.getPrometheusRegistry().register((MultiCollector) this::collect);
  }

  void answered(Route route, int status, long startNanos) {
    Tags tags =
        Tags.of("method", route.method(), "route", route.path(), "status", String.valueOf(status));
    registry
        .timer("keyjournal.http.requests", tags)
        .record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
  }

  void add(Consumer<Samples> source) {
    sources.add(source);
  }

  ApiResponse scrape() {
    return ApiResponse.of(
        "text/plain; version=0.0.4; charset=utf-8", registry.scrape().getBytes(UTF_8));
  }

  private MetricSnapshots collect() {
    Samples samples = new Samples().with("pool", pool.name());
    samples.counter(
        "task_failures", "Steps of background tasks that failed", BackgroundTask.failures());
    sources.forEach(source -> source.accept(samples));
    return samples.snapshots();
  }
}
