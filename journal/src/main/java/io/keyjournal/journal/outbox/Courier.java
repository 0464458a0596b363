package io.keyjournal.journal.outbox;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Event;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that carries an outbox to Kafka, one batch at a time, each until it has arrived. All
 * that can block happens here, even making the producer, which looks up the brokers' names.
 */
public final class Courier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final long FIRST_RETRY_MILLIS = 250;

  /** Each attempt makes new Kafka clients, which log all of their settings. */
  private static final long LAST_RETRY_MILLIS = 4000;

  /** A batch ends in a flush, so the producer need not send sooner. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  /** The producer's own retries write nothing twice, unlike sending the batch again. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final JournalConfig config;
  private final Outbox outbox;
  private final Thread thread = Threads.daemons("courier").newThread(this::run);
  private volatile boolean closed;
  private @Nullable Publisher publisher;
  private boolean failing;

  private Courier(JournalConfig config, Outbox outbox) {
    this.config = config;
    this.outbox = outbox;
  }

  public static Courier start(JournalConfig config, Outbox outbox) {
    Courier courier = new Courier(config, outbox);

    courier.thread.start();
    return courier;
  }

  private void run() {
    try {
      deliver(List.of());
      while (!closed) {
        List<Event> batch = outbox.take();
        deliver(batch);
        outbox.acknowledge(batch.size());
      }
    } catch (InterruptedException e) {
      LOG.debug("stopped");
    } finally {
      discardPublisher();
    }
  }

  private void deliver(List<Event> batch) throws InterruptedException {
    for (long pause = FIRST_RETRY_MILLIS;
        !tryToDeliver(batch);
        pause = Math.min(2 * pause, LAST_RETRY_MILLIS)) {
      if (closed) {
        throw new InterruptedException();
      }
      discardPublisher();
      Thread.sleep(pause);
    }
  }

  private boolean tryToDeliver(List<Event> events) {
    try {
      if (publisher == null) {
        requireTopic();
        publisher = new Publisher(config, LINGER, PATIENCE);
        publisher.awaitReady();
      }
      Publisher.Batch batch = publisher.batch();
      events.forEach(batch::add);
      batch.await();
      if (failing) {
        LOG.info("events reach {} again", config);
      }
      failing = false;
    } catch (RuntimeException e) {
      if (!failing && !closed) {
        LOG.warn("events for {} wait in the buffer: {}", config.topic(), Causes.describe(e));
      }
      failing = true;
    }
    return !failing;
  }

  /** Asked by a producer, a stock broker would make the topic, with one partition and one copy. */
  private void requireTopic() {
    try (Journal journal = new Journal(config)) {
      journal.end();
    }
  }

  /** After some failures a producer stays unusable, so none is kept after any. */
  private void discardPublisher() {
    if (publisher != null) {
      Thread.interrupted();
      publisher.close(Duration.ZERO);
      publisher = null;
    }
  }

  /** Stops at once, whatever the outbox still holds. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Threads.await(thread, Duration.ofSeconds(1));
  }
}
