package io.keyjournal.faults.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.faults.model.AppCalls;
import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.Note.Op;
import io.keyjournal.faults.model.Note.Outcome;
import io.keyjournal.faults.model.Note.Read;
import io.keyjournal.faults.model.Note.Source;
import io.keyjournal.faults.model.Note.Write;
import io.keyjournal.faults.model.Notebook;
import io.keyjournal.faults.model.Version;
import io.keyjournal.producer.KeyJournal;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;

/** Makes calls through a journaled client, and notes them. */
final class Library {
  /** Passes bytes and flags through, and takes text for an append or a new counter. */
  static final class Untouched extends PrimitiveTypeTranscoder<Object> {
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

  private final KeyJournal journal;
  private final MemcachedClient cache;
  private final InetSocketAddress server;
  private final Notebook notes;

  Library(KeyJournal journal, MemcachedClient cache, InetSocketAddress server, Notebook notes) {
    this.journal = journal;
    this.server = server;
    this.cache = cache;
    this.notes = notes;
  }

  void read(String key) {
    long start = System.currentTimeMillis();
    long doubts = journal.stats().inDoubt();
    try {
      CachedData item = cache.get(key);
      boolean inDoubt = item == null && journal.stats().inDoubt() > doubts;
      Source source = inDoubt ? Source.LIBRARY_IN_DOUBT : Source.LIBRARY;
      Version version = item == null ? null : Version.of(key, item.getData(), item.getFlag());
      notes.add(new Read(source, key, start, System.currentTimeMillis(), version, null));
    } catch (MemcachedException | TimeoutException | InterruptedException unanswered) {
      // A read that fails says nothing about the key.
    }
  }

  void write(Write write) {
    notes.add(write);
    try {
      notes.add(send(write));
    } catch (MemcachedException | TimeoutException | InterruptedException e) {
      notes.add(write.ended(write.op(), Outcome.UNKNOWN));
    }
  }

  private Write send(Write write)
      throws MemcachedException, TimeoutException, InterruptedException {
    String key = write.key();
    Version fresh = new Version(write.id(), 0);
    if (write.op() == Op.UPDATE && Family.of(key).isCounter()) {
      long count = cache.incr(key, 1, fresh.count(), AppCalls.TIMEOUT_MILLIS, write.ttl());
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
      cache.flushAll(server);
    } else {
      cache.delete(write.key());
    }
    return true;
  }
}
