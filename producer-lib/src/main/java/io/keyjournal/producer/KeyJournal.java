package io.keyjournal.producer;

import io.keyjournal.core.KeyFilter;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.outbox.Courier;
import io.keyjournal.journal.outbox.Outbox;
import io.keyjournal.producer.guard.Guard;
import io.keyjournal.producer.guard.GuardSettings;
import io.keyjournal.producer.hook.Attachment;
import io.keyjournal.producer.hook.JournalingCommandFactory;
import io.keyjournal.producer.send.Flushes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.MemcachedClientBuilder;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Journals every change that an app's Xmemcached clients make to one pool.
 *
 * <pre>{@code
 * try (KeyJournal journal = KeyJournal.builder().kafka("127.0.0.1:9711").build()) {
 *   MemcachedClient cache = journal.attach(new XMemcachedClientBuilder("127.0.0.1:11211"));
 *   cache.set("session:42", 86_400, cart);
 * }
 * }</pre>
 *
 * <p>A slow or absent Kafka never blocks or fails a call, but for those on guarded keys.
 * Thread-safe; an app needs one for each pool.
 */
public final class KeyJournal implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeyJournal.class);
  private static final long SWEEP_MILLIS = 100;

  private final JournalConfig config;
  private final Duration closeTimeout;
  private final WirePatterns patterns;
  private final Outbox outbox;
  private final Optional<Guard> guard;
  private final Attachment.Shared shared;
  private final Courier courier;
  private final List<Attachment> attachments = new CopyOnWriteArrayList<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Thread exitHook = new Thread(this::deliverLastEvents, "keyjournal-exit");
  private final ScheduledExecutorService sweeper =
      Executors.newSingleThreadScheduledExecutor(Threads.daemons("sweeper"));

  @SuppressWarnings("FutureReturnValueIgnored") // Closing stops the sweeper.
  KeyJournal(
      JournalConfig config,
      Outbox outbox,
      KeyFilter journaled,
      Optional<GuardSettings> guarded,
      Duration closeTimeout) {
    this.config = config;
    this.outbox = outbox;
    this.closeTimeout = closeTimeout;
    patterns = new WirePatterns(journaled, guarded.map(GuardSettings::patterns).orElse(List.of()));
    guard = guarded.map(settings -> new Guard(settings, outbox));
    Flushes flushes = new Flushes(outbox, guarded.map(GuardSettings::timeout));
    shared = new Attachment.Shared(journaled, outbox, flushes, guard.orElse(null));
    Runtime.getRuntime().addShutdownHook(exitHook);
    courier = Courier.start(config, outbox);
    sweeper.scheduleWithFixedDelay(this::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Starts to configure a journal. */
  public static KeyJournalBuilder builder() {
    return new KeyJournalBuilder();
  }

  /**
   * Builds a client that journals its changes, and is otherwise as the builder has it. The builder
   * is left as it was.
   *
   * @throws IOException if Xmemcached cannot build the client
   */
  public MemcachedClient attach(MemcachedClientBuilder builder) throws IOException {
    CommandFactory protocol = builder.getCommandFactory();
    JournalingCommandFactory hook = hook(protocol);
    builder.setCommandFactory(hook);
    try {
      return adopt(builder.build(), hook, builder.getSessionLocator());
    } finally {
      builder.setCommandFactory(protocol);
    }
  }

  JournalingCommandFactory hook(CommandFactory protocol) {
    if (closed.get()) {
      throw new IllegalStateException("the journal is closed");
    }
    return new JournalingCommandFactory(protocol);
  }

  MemcachedClient adopt(
      MemcachedClient client, JournalingCommandFactory hook, MemcachedSessionLocator locator)
      throws IOException {
    Optional<String> unmatchable =
        client.isSanitizeKeys() ? patterns.whyNotForSanitisedKeys() : Optional.empty();
    if (unmatchable.isPresent()) {
      client.shutdown();
      throw new BadInputException(unmatchable.get());
    }
    attachments.add(hook.attach(client, locator, shared));
    return client;
  }

  String pool() {
    return config.pool().name();
  }

  /**
   * Waits until Kafka has the events of every call made so far.
   *
   * @return false if the limit passed first; the events are then still buffered
   */
  public boolean flush(Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(limit);
    for (Attachment attachment : attachments) {
      // Half of the time is kept for delivering the news that a server did not answer.
      attachment.dispatcher().settle(Duration.ofNanos((deadline - System.nanoTime()) / 2));
    }
    return outbox.awaitDelivery(Duration.ofNanos(deadline - System.nanoTime()));
  }

  /** The counts as they stand. */
  public JournalStats stats() {
    Outbox.Counts events = outbox.counts();
    Guard.Counts guarded = guard.map(Guard::counts).orElse(Guard.Counts.NONE);
    return new JournalStats(
        events.buffered(),
        events.delivered(),
        events.dropped(),
        events.gaps(),
        guarded.repaired(),
        guarded.absent(),
        guarded.inDoubt(),
        guarded.refused(),
        guarded.unannounced());
  }

  private void sweep() {
    List<Attachment> stopped =
        attachments.stream().filter(each -> !each.client().getConnector().isStarted()).toList();
    attachments.forEach(attachment -> attachment.dispatcher().sweep());
    attachments.removeAll(stopped);
  }

  /**
   * Shuts the attached clients down, since their changes would go unjournaled, and delivers what is
   * buffered. It waits for Kafka no longer than {@link KeyJournalBuilder#closeTimeout}.
   */
  @Override
  public void close() {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    // A thread that is being stopped often closes with its interrupt still set.
    boolean interrupted = Thread.interrupted();
    attachments.forEach(KeyJournal::shutDown);
    deliverLastEvents();
    sweeper.shutdown();
    courier.close();
    guard.ifPresent(Guard::close);
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException exiting) {
      LOG.debug("closed while the JVM exits", exiting);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static void shutDown(Attachment attachment) {
    try {
      attachment.dispatcher().settle(Duration.ofMillis(attachment.client().getOpTimeout()));
      attachment.client().shutdown();
    } catch (IOException e) {
      LOG.warn("a client did not shut down cleanly", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void deliverLastEvents() {
    shared.flushes().abandon();
    try {
      if (flush(closeTimeout)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    LOG.error("{} events never reached {}", outbox.counts().buffered(), config);
  }
}
