package io.keyjournal.faults.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.ApiJson;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.faults.model.AppCalls;
import io.keyjournal.faults.model.Family;
import io.keyjournal.faults.model.Note.Delivery;
import io.keyjournal.faults.model.Note.Op;
import io.keyjournal.faults.model.Notebook;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.producer.KeyJournalBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import net.rubyeye.xmemcached.MemcachedClientBuilder;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.utils.AddrUtil;

/** A process that uses the library on every server until it is stopped, and notes each call. */
final class App {
  /**
   * One life of an app.
   *
   * @param first the other speaks the binary protocol, and has a buffer that an outage overflows
   * @param servers in the order of {@link Family#SERVERS}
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
  private static final List<Family> UNGUARDED = List.of(Family.PAGE, Family.VIEWS, Family.SHARED);

  private final Settings settings;
  private final Notebook notes;
  private final KeyJournal journal;
  private final Crew crew = new Crew();
  private int threads;

  private App(Settings settings) throws IOException {
    this.settings = settings;
    notes = new Notebook(Path.of(settings.directory), settings.name);
    KeyJournalBuilder builder =
        KeyJournal.builder()
            .kafka(settings.kafka)
            .source(settings.name)
            .guardTimeout(Duration.ofSeconds(2));
    Family.GUARDED.forEach(family -> builder.guard(family.glob(), URI.create(settings.service)));
    journal = (settings.first ? builder : builder.bufferSize(SMALL_BUFFER)).build();
  }

  public static void main(String[] arguments) throws IOException {
    App app = new App(ApiJson.read(arguments[0].getBytes(UTF_8), Settings.class));
    for (String server : Family.SERVERS) {
      app.use(server);
    }
    app.crew.repeat(() -> 100, app::noteDelivery);
    Runtime.getRuntime().addShutdownHook(new Thread(app.crew::close));
    // The input ends when the run does, however it does.
    System.in.readAllBytes();
    System.exit(0);
  }

  /** A client for each server keeps every key in one place, whatever fails. */
  private void use(String server) throws IOException {
    InetSocketAddress address =
        AddrUtil.getOneAddress(settings.servers.get(Family.SERVERS.indexOf(server)));
    MemcachedClientBuilder builder = new XMemcachedClientBuilder(List.of(address));
    builder.setOpTimeout(AppCalls.TIMEOUT_MILLIS);
    builder.setHealSessionInterval(100);
    builder.setTranscoder(new Library.Untouched());
    if (!settings.first) {
      builder.setCommandFactory(new BinaryCommandFactory());
    }
    Library library = new Library(journal, journal.attach(builder), address, notes);
    // Guarded calls wait for Kafka and the sink, so it takes two threads to make as many.
    for (List<Family> families : List.of(Family.GUARDED, Family.GUARDED, UNGUARDED)) {
      Calls calls = new Calls(settings.name, settings.number, threads++, settings.seed, families);
      crew.repeat(() -> 20, () -> reporting(() -> step(library, calls, server)));
    }
  }

  /** Xmemcached's own failures are checked exceptions, which an app is ready for. */
  private static void reporting(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      System.err.println(AppCalls.THREW + e);
    }
  }

  private static void step(Library library, Calls calls, String server) {
    if (calls.oneIn(2)) {
      library.read(calls.key(server));
    } else if (calls.oneIn(WRITES_PER_FLUSH)) {
      library.write(calls.write(Op.DELETE, Family.globOn(server)));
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
}
