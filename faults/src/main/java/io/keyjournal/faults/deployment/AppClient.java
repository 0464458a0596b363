package io.keyjournal.faults.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.faults.model.HistoryEntry.Failover;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.VaultAnswer;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Version;
import io.keyjournal.producer.KeyJournal;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.MemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;

/** Makes calls through the library or the proxy, and notes them. */
final class AppClient {
  /** Passes bytes and flags through, and takes text for an append or a new counter. */
  private static final class Untouched extends PrimitiveTypeTranscoder<Object> {
    @Override
    public CachedData encode(Object value) {
      return value instanceof CachedData item
          ? item
          : new CachedData(0, value.toString().getBytes(UTF_8));
    }

    @Override
    public Object decode(CachedData item) {
      return item;
    }
  }

  private final Supplier<String> name;
  private final Optional<KeyJournal> journal;
  private final MemcachedClient cache;
  private final Optional<HomeLocator> locator;
  private final HistoryLog notes;

  /** Without a journal, the client calls the proxy. Without a locator, it has one server. */
  AppClient(
      Supplier<String> name,
      Optional<KeyJournal> journal,
      MemcachedClient cache,
      Optional<HomeLocator> locator,
      HistoryLog notes) {
    this.name = name;
    this.journal = journal;
    this.cache = cache;
    this.locator = locator;
    this.notes = notes;
  }

  static void configure(MemcachedClientBuilder builder, boolean binary, long timeoutMillis) {
    builder.setOpTimeout(timeoutMillis);
    builder.setHealSessionInterval(100);
    builder.setTranscoder(new Untouched());
    if (binary) {
      builder.setCommandFactory(new BinaryCommandFactory());
    }
  }

  /** The library journals a call that reaches no server. A proxy that is away does not. */
  boolean isWorthCalling() {
    return journal.isPresent() || !cache.getAvailableServers().isEmpty();
  }

  /** A proxy never gives a miss that is in doubt. */
  private long doubts() {
    return journal.map(library -> library.stats().inDoubt()).orElse(0L);
  }

  /** What the get found; empty if it failed. */
  Optional<Read> read(String key) {
    String client = name.get();
    long start = System.currentTimeMillis();
    long doubts = doubts();
    BooleanSupplier wentHome = watchRoute(key);
    try {
      CachedData item = cache.get(key);
      long end = System.currentTimeMillis();
      boolean inDoubt = item == null && doubts() > doubts;
      Source source = inDoubt ? Source.LIBRARY_IN_DOUBT : Source.LIBRARY;
      Version version = item == null ? null : Version.of(key, item.getData(), item.getFlag());
      Read read = new Read(source, key, start, end, version, null);
      if (counts(key, wentHome)) {
        notes.add(read);
      }
      if (item == null && KeyFamily.of(key).isGuarded()) {
        notes.add(new VaultAnswer(client, start, end, !inDoubt));
      }
      return Optional.of(read);
    } catch (MemcachedException | TimeoutException | InterruptedException unanswered) {
      // A read that fails says nothing about the key, and is how a proxy shows its doubt.
      if (journal.isEmpty() && KeyFamily.of(key).isGuarded()) {
        notes.add(new VaultAnswer(client, start, System.currentTimeMillis(), false));
      }
      return Optional.empty();
    }
  }

  /** Whether it was applied. */
  boolean write(Write write) {
    notes.add(write);
    BooleanSupplier wentHome = watchRoute(write.key());
    try {
      Write answered = send(write);
      boolean sameLife = write.client().equals(name.get());
      notes.add(
          sameLife && counts(write.key(), wentHome)
              ? answered
              : write.ended(write.op(), Outcome.UNKNOWN));
      return answered.outcome() == Outcome.APPLIED;
    } catch (MemcachedException | TimeoutException | InterruptedException e) {
      notes.add(write.ended(write.op(), Outcome.UNKNOWN));
      return false;
    }
  }

  /** Tells after a call whether the key's own server was connected all through it. */
  private BooleanSupplier watchRoute(String key) {
    Optional<Session> home = locator.flatMap(its -> its.homeOf(key));
    return () -> locator.isEmpty() || home.filter(session -> !session.isClosed()).isPresent();
  }

  /** The guard makes one key of the copies on all servers. Nothing does so for other keys. */
  private boolean counts(String key, BooleanSupplier wentHome) {
    if (wentHome.getAsBoolean()) {
      return true;
    }
    notes.add(new Failover(name.get(), key, System.currentTimeMillis()));
    return KeyFamily.of(key).isGuarded();
  }

  private Write send(Write write)
      throws MemcachedException, TimeoutException, InterruptedException {
    String key = write.key();
    Version fresh = new Version(write.id(), 0);
    if (write.op() == Op.UPDATE && KeyFamily.of(key).isCounter()) {
      long count = cache.incr(key, 1, fresh.count(), cache.getOpTimeout(), write.ttl());
      return write.ended(count == fresh.count() ? Op.SET : Op.UPDATE, Outcome.APPLIED);
    }
    return write.answered(
        switch (write.op()) {
          case SET ->
              cache.set(key, write.ttl(), new CachedData(fresh.flags(key), fresh.bytes(key)));
          case UPDATE -> cache.append(key, Version.SUFFIX);
          case TOUCH -> cache.touch(key, write.ttl());
          case DELETE -> delete(write);
        });
  }

  /** One that misses counts too. */
  private boolean delete(Write write)
      throws MemcachedException, TimeoutException, InterruptedException {
    if (write.hasGlob()) {
      cache.flushAll(
          cache.getAvailableServers().stream().findAny().orElseThrow(TimeoutException::new));
    } else {
      cache.delete(write.key());
    }
    return true;
  }
}
