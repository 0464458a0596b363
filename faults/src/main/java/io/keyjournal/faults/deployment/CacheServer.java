package io.keyjournal.faults.deployment;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.faults.model.HistoryEntry.FaultKind;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise;
import io.keyjournal.faults.model.Promise.BrokenPromiseException;
import io.keyjournal.testkit.TextClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One memcached, which apps and nodes reach by links of their own, and the run itself directly. */
public final class CacheServer implements FaultTarget, AutoCloseable {

  private static final int FILLERS = 2000;
  private static final int WARM_STOP_SECONDS = 10;

  private final LocalMemcached memcached;
  private final List<String> options;
  private final NetworkLink fromApps;
  private final NetworkLink fromNodes;
  private final AtomicLong evictions = new AtomicLong();
  private volatile long startedAt = System.currentTimeMillis();

  CacheServer(String... options) {
    this.options = List.of(options);
    memcached = LocalMemcached.start(options);
    fromApps = new NetworkLink(memcached.server());
    fromNodes = new NetworkLink(memcached.server());
  }

  /**
   * Room for some 800 items of any size: twice a server's keys, so that only a flood evicts. Few of
   * them can shelter from one as hot or warm. With a memory file, each size class takes a page at
   * the start.
   */
  static CacheServer small(Path memory) {
    return new CacheServer(
        "-t",
        "2",
        "-m",
        "10",
        "-f",
        "8",
        "-n",
        "10000",
        "-o",
        "hot_lru_pct=5,warm_lru_pct=5",
        "-e",
        memory.toString());
  }

  NetworkLink fromApps() {
    return fromApps;
  }

  NetworkLink fromNodes() {
    return fromNodes;
  }

  /** What the service calls this server. */
  public String name() {
    return fromNodes.address();
  }

  public TextClient connect() {
    return new TextClient(memcached.server());
  }

  /** Fails if the server has ended without being killed. */
  public void requireAlive() {
    try (TextClient client = connect()) {
      client.sync();
    } catch (UncheckedIOException e) {
      throw new BrokenPromiseException(
          Promise.MEMCACHED_COMES_SECOND.brokenBy(name() + " died: " + Causes.describe(e)));
    }
  }

  void flush() {
    try (TextClient client = connect()) {
      client.ask("flush_all");
    }
  }

  /** How many items the floods made it evict, by its own count. */
  public long evictions() {
    return evictions.get();
  }

  /** Pushes out what is not hot, keeps doing so through the outage, and then makes room again. */
  private void flood(Runnable outage) {
    Iterator<String> keys =
        Stream.iterate(0, n -> (n + 1) % FILLERS).map(n -> KeyFamily.FILLER + n).iterator();
    try (TextClient client = connect()) {
      long before = client.stat("evictions");
      IntStream.range(0, FILLERS / 2)
          .forEach(n -> client.setQuietly(keys.next(), 0, 0, new byte[0]));
      client.sync();
      try (Workers filling = new Workers()) {
        filling.repeat(() -> 2, () -> client.set(keys.next(), 0, ""));
        outage.run();
      }
      client.ask(
          Stream.generate(() -> "delete " + keys.next() + " noreply\r\n")
              .limit(FILLERS)
              .collect(Collectors.joining("", "", "mn")));
      evictions.addAndGet(client.stat("evictions") - before);
    }
  }

  @Override
  public FaultKind inject(FaultKind kind, Runnable outage) {
    requireAlive();
    switch (kind) {
      case FLUSH -> flush();
      case FLOOD -> flood(outage);
      case PAUSE -> {
        memcached.pause();
        outage.run();
        memcached.resume();
      }
      case WARM_RESTART -> {
        if (!stopsWarm()) {
          killFor(outage);
          return FaultKind.KILL;
        }
        outage.run();
        memcached.restart();
      }
      default -> killFor(outage);
    }
    return kind;
  }

  /** memcached 1.6.18 can hang on SIGUSR1, waiting for its logger thread. */
  private boolean stopsWarm() {
    CompletableFuture<Void> stop =
        CompletableFuture.runAsync(memcached::stopWarm, work -> Threads.start("warm-stop", work));
    return stop.thenApply(ended -> true)
        .completeOnTimeout(false, WARM_STOP_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private void killFor(Runnable outage) {
    memcached.kill();
    try {
      // A warm stop that was only slow may have got as far as saving this.
      Files.deleteIfExists(Path.of(options.get(options.indexOf("-e") + 1) + ".meta"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    outage.run();
    // With a memory file, only the second of its start tells one run from the next.
    Threads.sleep(Math.max(0, startedAt + 1100 - System.currentTimeMillis()));
    memcached.restart();
    startedAt = System.currentTimeMillis();
  }

  @Override
  public void close() {
    fromApps.close();
    fromNodes.close();
    memcached.close();
  }
}
