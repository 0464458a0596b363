package io.keyjournal.benchmarks;

import io.keyjournal.cli.demo.ShopData;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** An app's threads, each making one call after another on items of a shape. */
final class Callers implements AutoCloseable {

  @SuppressWarnings("ArrayRecordComponent")
  record Item(String key, int ttl, byte[] value) {}

  /** One way of making the call. */
  @FunctionalInterface
  interface Way {
    void call(Item item) throws Exception;

    /** Waits for whatever the calls left to the background; that counts as their time. */
    default void finish() throws Exception {}
  }

  private final List<Item> items;
  private final ExecutorService pool = Executors.newCachedThreadPool();

  Callers(Shape shape, IntStream numbers) {
    items =
        numbers
            .mapToObj(i -> new Item(shape.key().apply(i), ShopData.ttl(i), shape.value().apply(i)))
            .toList();
  }

  List<Item> items() {
    return items;
  }

  double callsPerSecond(Way way, int threads, Duration time) throws Exception {
    long start = System.nanoTime();
    Callable<Long> caller =
        () -> {
          int first = ThreadLocalRandom.current().nextInt(items.size());
          long calls = 0;
          while (System.nanoTime() - start < time.toNanos()) {
            way.call(items.get((int) ((first + calls++) % items.size())));
          }
          return calls;
        };
    long calls = 0;
    for (Future<Long> made : pool.invokeAll(Collections.nCopies(threads, caller))) {
      calls += made.get();
    }
    way.finish();
    return calls * 1e9 / (System.nanoTime() - start);
  }

  /** Runs the ways in turn, many times, so that a noisy moment costs each the same. */
  double[][] inTurns(List<Way> ways, int threads, int turns) throws Exception {
    return inTurns(ways, threads, turns, Duration.ofMillis(500));
  }

  double[][] inTurns(List<Way> ways, int threads, int turns, Duration each) throws Exception {
    return inTurns(
        ways.stream()
            .<Callable<Double>>map(way -> () -> callsPerSecond(way, threads, each))
            .toList(),
        turns);
  }

  /** The same for any timings, each of which gives its rate. */
  static double[][] inTurns(List<? extends Callable<Double>> ways, int turns) throws Exception {
    double[][] rates = new double[ways.size()][turns];
    for (int turn = 0; turn < turns; turn++) {
      for (int i = 0; i < ways.size(); i++) {
        int way = (i + turn) % ways.size();
        rates[way][turn] = ways.get(way).call();
      }
    }
    return rates;
  }

  /** The median of the ratios within each turn. */
  static double ratio(double[] rates, double[] baseline) {
    return Bench.median(
        IntStream.range(0, rates.length).mapToDouble(i -> rates[i] / baseline[i]).toArray());
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
