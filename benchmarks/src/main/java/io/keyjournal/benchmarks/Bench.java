package io.keyjournal.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.testkit.Scratch;
import io.keyjournal.testkit.TextClient;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What a row needs: its sizes, a scratch folder, the reference load, and a place for figures. */
final class Bench implements AutoCloseable {
  private final Map<String, Integer> sizes;
  private final Path scratch = Scratch.directory("bench");

  Bench(Map<String, Integer> sizes) {
    this.sizes = sizes;
  }

  /** A size that the command line can set with {@code name=N}. */
  int size(String name, int usual) {
    return sizes.getOrDefault(name, usual);
  }

  int items() {
    return size("items", Shape.REFERENCE.items());
  }

  /** How often to repeat a measurement, of which the median counts. */
  int rounds() {
    return size("rounds", 3);
  }

  /** A path in a folder that is removed after the row. */
  Path scratch(String name) {
    return scratch.resolve(name);
  }

  /** An empty server with room for the reference load at any size used here. */
  static LocalMemcached emptyServer() {
    return LocalMemcached.start("-m", "8192");
  }

  /** A server that holds the reference load. */
  LocalMemcached loadedServer() {
    LocalMemcached memcached = emptyServer();
    Shape.REFERENCE.load(memcached, IntStream.range(0, items()));
    return memcached;
  }

  static long itemsIn(LocalMemcached memcached) {
    try (TextClient client = new TextClient(memcached.server())) {
      return client.stat("curr_items");
    }
  }

  double medianOfRounds(DoubleSupplier measurement) {
    return median(DoubleStream.generate(measurement).limit(rounds()).toArray());
  }

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  static double median(double... samples) {
    return percentile(50, samples);
  }

  static double percentile(double percent, double... samples) {
    double[] sorted = Arrays.stream(samples).sorted().toArray();
    return sorted[Math.max(0, (int) Math.ceil(percent / 100 * sorted.length) - 1)];
  }

  /** Stops the run if the work that was timed gave a wrong result. */
  static void require(String what, long expected, long actual) {
    if (expected != actual) {
      throw new IllegalStateException(what + ": expected " + expected + ", but got " + actual);
    }
  }

  /** The same for a number in an answer. */
  static void require(JsonNode answer, String field, long expected) {
    require(field, expected, answer.get(field).asLong());
  }

  void figure(String label, double value, String unit) {
    String number = value >= 1000 ? "%,12.0f" : "%12.3f";
    System.out.printf(Locale.ROOT, "  %-58s" + number + " %s%n", label, value, unit);
  }

  /** Times a command of ours in a small heap, and returns its JSON. */
  JsonNode command(String label, String... arguments) {
    ProcessBuilder command = Processes.inSmallHeap(arguments);
    command.command().add("--json");
    Processes.Finished finished = Processes.run(command);
    figure(label, finished.seconds(), "s");
    return finished.json();
  }

  void ratioAtLeast(String label, double ratio, double target) {
    figure(label, ratio, "x, target at least " + target + (ratio >= target ? ": met" : ": MISSED"));
  }

  void ratioAtMost(String label, double ratio, double target) {
    figure(label, ratio, "x, target at most " + target + (ratio <= target ? ": met" : ": MISSED"));
  }

  @Override
  public void close() {
    PrivateFiles.deleteTree(scratch);
  }
}
