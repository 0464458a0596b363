package io.keyjournal.cli.demo;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.wire.Item;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.Transcoder;
import org.jspecify.annotations.Nullable;

/**
 * An app that uses the library, and its forum, whose plain client goes through the proxy. It
 * remembers what the cache should hold.
 */
final class Shop implements AutoCloseable {
  static final String FORUM_LOGINS = "login:forum:";
  private static final int THREADS = 16;

  /** A call on the cache, for one item. */
  interface Call {
    void make(int item) throws TimeoutException, InterruptedException, MemcachedException;
  }

  private final Map<Key, Item> expected = new ConcurrentHashMap<>();
  private final KeyJournal journal;
  private final MemcachedClient cache;
  private final MemcachedClient forum;
  private final DemoServers servers;

  Shop(DemoServers servers) {
    this.servers = servers;
    journal =
        KeyJournal.builder()
            .kafka(servers.service().kafka())
            .source("shop")
            .guard(DemoServers.GUARDED, servers.service().url())
            .guardTimeout(Duration.ofSeconds(20))
            .build();
    try {
      cache =
          journal.attach(
              new XMemcachedClientBuilder(
                  servers.pool().stream().map(Server::name).collect(Collectors.joining(" "))));
      cache.setOpTimeout(30_000);
      forum = new XMemcachedClientBuilder(servers.proxyAddress().name()).build();
      forum.setOpTimeout(30_000);
    } catch (IOException e) {
      journal.close();
      throw new KeyJournalException("cannot connect to memcached: " + Causes.describe(e), e);
    }
  }

  /** The last value written to each key that was not deleted. */
  Map<Key, Item> expected() {
    return expected;
  }

  private MemcachedClient clientFor(String key) {
    return key.startsWith(FORUM_LOGINS) ? forum : cache;
  }

  void set(String key, int ttl, Object value)
      throws TimeoutException, InterruptedException, MemcachedException {
    if (!clientFor(key).set(key, ttl, value)) {
      throw new KeyJournalException("memcached did not store " + key);
    }
    @SuppressWarnings("unchecked") // Xmemcached's getter is raw.
    Transcoder<Object> transcoder = cache.getTranscoder();
    CachedData stored = transcoder.encode(value);
    Deadline deadline = Deadline.ofTtl(ttl, System.currentTimeMillis());
    expected.put(Key.of(key), Item.of(Key.of(key), stored.getFlag(), deadline, stored.getData()));
  }

  void delete(String key) throws TimeoutException, InterruptedException, MemcachedException {
    clientFor(key).delete(key);
    expected.remove(Key.of(key));
  }

  @Nullable Object get(String key)
      throws TimeoutException, InterruptedException, MemcachedException {
    return clientFor(key).get(key);
  }

  boolean seesEveryServer() {
    return cache.getAvailableServers().size() == 2;
  }

  /** Makes the call for each item from many threads, and returns once Kafka has the events. */
  int forEach(IntStream items, Call call) {
    int[] chosen = items.toArray();
    AtomicInteger next = new AtomicInteger();
    Parallel.forEach(
        Collections.nCopies(THREADS, call),
        each -> {
          try {
            for (int at = next.getAndIncrement(); at < chosen.length; at = next.getAndIncrement()) {
              each.make(chosen[at]);
            }
          } catch (TimeoutException | MemcachedException | RuntimeException e) {
            throw new KeyJournalException("a cache call failed: " + Causes.describe(e), e);
          } catch (InterruptedException e) {
            throw CancelledException.interrupted();
          }
        });
    try {
      if (!journal.flush(Duration.ofMinutes(1)) || journal.stats().dropped() > 0) {
        throw new KeyJournalException("the library could not deliver every event");
      }
      if (!servers.proxyDelivers(Duration.ofMinutes(1))) {
        throw new KeyJournalException("the proxy could not deliver every event");
      }
      return chosen.length;
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  @Override
  public void close() {
    try (journal) {
      forum.shutdown();
    } catch (IOException e) {
      throw new KeyJournalException("cannot close the forum's client: " + Causes.describe(e), e);
    }
  }
}
