package io.keyjournal.faults.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.ApiJson;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.faults.model.AppCallRule;
import io.keyjournal.faults.model.HistoryEntry.Delivery;
import io.keyjournal.faults.model.HistoryEntry.Op;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.producer.KeyJournal;
import io.keyjournal.producer.KeyJournalBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import net.rubyeye.xmemcached.MemcachedClientBuilder;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.utils.AddrUtil;

/** A process that uses the library on every server until it is stopped, and notes each call. */
final class AppProcess {
  /**
   * One life of an app.
   *
   * @param first this app rehashes while a server is out. The other uses a standby, speaks the
   *     binary protocol, and has a buffer that an outage overflows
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

  private static final int SMALL_BUFFER = 60;
  private static final int WRITES_PER_FLUSH = 4000;
  private static final List<Integer> SKEW_SECONDS = List.of(0, 5, -5, 600, -600, 86_400);
  private static final List<KeyFamily> GUARDED =
      List.of(KeyFamily.SESSION, KeyFamily.QUOTA, KeyFamily.CART);
  private static final List<KeyFamily> UNGUARDED =
      List.of(KeyFamily.PAGE, KeyFamily.VIEWS, KeyFamily.SHARED);

  private final Settings settings;
  private final HistoryLog notes;
  private final KeyJournal journal;
  private final Workers workers = new Workers();
  private final Random skews;
  private volatile int skewSeconds;
  private int threads;

  private AppProcess(Settings settings) throws IOException {
    this.settings = settings;
    notes = new HistoryLog(Path.of(settings.directory), settings.name);
    skews = new Random(new SplittableRandom(settings.seed + settings.number).nextLong());
    stepClock();
    KeyJournalBuilder builder =
        KeyJournal.builder()
            .kafka(settings.kafka)
            .source(settings.name)
            .clock(() -> Instant.now().plusSeconds(skewSeconds))
            .guardTimeout(Duration.ofMillis(AppCallRule.TIMEOUT_MILLIS));
    KeyFamily.GUARDED.forEach(family -> builder.guard(family.glob(), URI.create(settings.service)));
    journal = (settings.first ? builder : builder.bufferSize(SMALL_BUFFER)).build();
  }

  public static void main(String[] arguments) throws IOException {
    AppProcess app = new AppProcess(ApiJson.read(arguments[0].getBytes(UTF_8), Settings.class));
    for (String server : KeyFamily.SERVERS) {
      app.use(server);
    }
    app.useWithFailover();
    app.workers.repeat(() -> 200, app::noteDelivery);
    Runtime.getRuntime().addShutdownHook(new Thread(app.workers::close));
    // The input ends when the run does, however it does.
    while (System.in.read() >= 0) {
      app.stepClock();
    }
    System.exit(0);
  }

  /** Only the library reads this clock. The history keeps the true time. */
  private void stepClock() {
    skewSeconds = SKEW_SECONDS.get(skews.nextInt(SKEW_SECONDS.size()));
    System.err.printf("from %d the clock is %d s off%n", System.currentTimeMillis(), skewSeconds);
  }

  private List<InetSocketAddress> addresses() {
    return settings.servers.stream().map(AddrUtil::getOneAddress).toList();
  }

  /** A client for each server keeps these keys in one place, whatever fails. */
  private void use(String server) throws IOException {
    InetSocketAddress address = addresses().get(KeyFamily.SERVERS.indexOf(server));
    AppClient client = attach(new XMemcachedClientBuilder(List.of(address)), Optional.empty());
    keepCalling(client, GUARDED, server, 50);
    keepCalling(client, UNGUARDED, server, 30);
  }

  private void useWithFailover() throws IOException {
    List<InetSocketAddress> both = addresses();
    Map<InetSocketAddress, InetSocketAddress> standbys =
        Map.of(both.get(0), both.get(1), both.get(1), both.get(0));
    MemcachedClientBuilder builder =
        settings.first ? new XMemcachedClientBuilder(both) : new XMemcachedClientBuilder(standbys);
    builder.setFailureMode(!settings.first);
    HomeLocator locator = new HomeLocator(both);
    builder.setSessionLocator(locator);
    AppClient client = attach(builder, Optional.of(locator));
    for (String server : KeyFamily.SERVERS) {
      keepCalling(client, List.of(KeyFamily.LOGIN, KeyFamily.LOGIN, KeyFamily.FEED), server, 80);
    }
  }

  private AppClient attach(MemcachedClientBuilder builder, Optional<HomeLocator> locator)
      throws IOException {
    builder.setOpTimeout(AppCallRule.TIMEOUT_MILLIS);
    builder.setHealSessionInterval(100);
    builder.setTranscoder(new AppClient.Untouched());
    if (!settings.first) {
      builder.setCommandFactory(new BinaryCommandFactory());
    }
    return new AppClient(settings.name, journal, journal.attach(builder), locator, notes);
  }

  private void keepCalling(AppClient client, List<KeyFamily> families, String server, int pause) {
    CallGenerator calls =
        new CallGenerator(settings.name, settings.number, threads++, settings.seed, families);
    boolean flushes = !families.get(0).failsOver();
    workers.repeat(() -> pause, () -> reporting(() -> step(client, calls, server, flushes)));
  }

  /** Xmemcached's own failures are checked exceptions, which an app is ready for. */
  private static void reporting(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      System.err.println(AppCallRule.THREW + e);
    }
  }

  private static void step(AppClient library, CallGenerator calls, String server, boolean flushes) {
    if (calls.oneIn(2)) {
      library.read(calls.key(server));
    } else if (flushes && calls.oneIn(WRITES_PER_FLUSH)) {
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
}
