package io.keyjournal.faults.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.ApiJson;
import io.keyjournal.core.operation.CancelledException;
import io.keyjournal.faults.model.AppCallRule;
import io.keyjournal.faults.model.HistoryEntry.Delivery;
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
  private static final List<Integer> SKEW_SECONDS = List.of(0, 5, -5, 600, -600, 86_400);

  private final Settings settings;
  private final HistoryLog notes;
  private final KeyJournal journal;
  private final Workers workers = new Workers();
  private final AppWorkload load;
  private final Random skews;
  private volatile int skewSeconds;

  private AppProcess(Settings settings) throws IOException {
    this.settings = settings;
    notes = new HistoryLog(Path.of(settings.directory), settings.name);
    load = new AppWorkload(workers, settings::name, settings.number, settings.seed);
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
    load.keepCalling(client, AppWorkload.GUARDED, server, 50);
    load.keepCalling(client, AppWorkload.UNGUARDED, server, 30);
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
      load.keepCalling(
          client, List.of(KeyFamily.LOGIN, KeyFamily.LOGIN, KeyFamily.FEED), server, 80);
    }
  }

  private AppClient attach(MemcachedClientBuilder builder, Optional<HomeLocator> locator)
      throws IOException {
    AppClient.configure(builder, !settings.first, AppCallRule.TIMEOUT_MILLIS);
    return new AppClient(
        settings::name, Optional.of(journal), journal.attach(builder), locator, notes);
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
