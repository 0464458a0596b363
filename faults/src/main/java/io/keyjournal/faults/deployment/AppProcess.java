package io.keyjournal.faults.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.ApiJson;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.faults.model.AppCallRule;
import io.keyjournal.faults.model.HistoryEntry.Delivery;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryEntry.Outcome;
import io.keyjournal.faults.model.HistoryEntry.Read;
import io.keyjournal.faults.model.HistoryEntry.Source;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Version;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.producer.KeyJournalBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.MemcachedClientBuilder;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;
import net.rubyeye.xmemcached.utils.AddrUtil;

/** A process that uses the library on every server until it is stopped, and notes each call. */
final class AppProcess {
  /**
   * One life of an app.
   *
   * @param first the other speaks the binary protocol, and has a buffer that an outage overflows
   * @param servers in the order of {@link KeyFamily#SERVERS}
   */
  record Settings(
      String name,
      int number,
      long seed,
      boolean first,
      String directory,
      String kafka,
      String service,
      List<String> servers) {}

  private static final int SMALL_BUFFER = 250;
  private static final int WRITES_PER_FLUSH = 8000;
  private static final List<KeyFamily> UNGUARDED =
      List.of(KeyFamily.PAGE, KeyFamily.VIEWS, KeyFamily.SHARED);

  private final Settings settings;
  private final HistoryLog notes;
  private final KeyJournal journal;
  private final Workers workers = new Workers();
  private int threads;

  private AppProcess(Settings settings) throws IOException {
    this.settings = settings;
    notes = new HistoryLog(Path.of(settings.directory), settings.name);
    KeyJournalBuilder builder =
        KeyJournal.builder()
            .kafka(settings.kafka)
            .source(settings.name)
            .guardTimeout(Duration.ofSeconds(2));
    KeyFamily.GUARDED.forEach(family -> builder.guard(family.glob(), URI.create(settings.service)));
    journal = (settings.first ? builder : builder.bufferSize(SMALL_BUFFER)).build();
  }

  public static void main(String[] arguments) throws IOException {
    AppProcess app = new AppProcess(ApiJson.read(arguments[0].getBytes(UTF_8), Settings.class));
    for (String server : KeyFamily.SERVERS) {
      app.use(server);
    }
    app.workers.repeat(() -> 100, app::noteDelivery);
    Runtime.getRuntime().addShutdownHook(new Thread(app.workers::close));
    // The input ends when the run does, however it does.
    System.in.readAllBytes();
    System.exit(0);
  }

  /** A client for each server keeps every key in one place, whatever fails. */
  private void use(String server) throws IOException {
    InetSocketAddress address =
        AddrUtil.getOneAddress(settings.servers.get(KeyFamily.SERVERS.indexOf(server)));
    MemcachedClientBuilder builder = new XMemcachedClientBuilder(List.of(address));
    builder.setOpTimeout(AppCallRule.TIMEOUT_MILLIS);
    builder.setHealSessionInterval(100);
    builder.setTranscoder(new Library.Untouched());
    if (!settings.first) {
      builder.setCommandFactory(new BinaryCommandFactory());
    }
    Library library = new Library(journal, journal.attach(builder), address, notes);
    // Guarded calls wait for Kafka and the sink, so it takes two threads to make as many.
    for (List<KeyFamily> families : List.of(KeyFamily.GUARDED, KeyFamily.GUARDED, UNGUARDED)) {
      CallGenerator calls =
          new CallGenerator(settings.name, settings.number, threads++, settings.seed, families);
      workers.repeat(() -> 20, () -> reporting(() -> step(library, calls, server)));
    }
  }

  /** Xmemcached's own failures are checked exceptions, which an app is ready for. */
  private static void reporting(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      System.err.println(AppCallRule.THREW + e);
    }
  }

  private static void step(Library library, CallGenerator calls, String server) {
    if (calls.oneIn(2)) {
      library.read(calls.key(server));
    } else if (calls.oneIn(WRITES_PER_FLUSH)) {
      library.write(calls.write(Op.DELETE, KeyFamily.globOn(server)));
    } else {
      library.write(calls.write(server));
    }
  }

  private void noteDelivery() {
    long upTo = System.currentTimeMillis();
    try {
      if (journal.flush(Duration.ofSeconds(1))) {
        notes.add(new Delivery(settings.name, upTo, System.currentTimeMillis()));
      }
    } catch (InterruptedException e) {
      throw CancelledException.interrupted();
    }
  }

  /** Makes calls through a journaled client, and notes them. */
  private static final class Library {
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
    private final HistoryLog notes;

    Library(KeyJournal journal, MemcachedClient cache, InetSocketAddress server, HistoryLog notes) {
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
      if (write.op() == Op.UPDATE && KeyFamily.of(key).isCounter()) {
        long count = cache.incr(key, 1, fresh.count(), AppCallRule.TIMEOUT_MILLIS, write.ttl());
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
}
