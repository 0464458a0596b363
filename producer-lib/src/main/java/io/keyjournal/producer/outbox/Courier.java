package io.keyjournal.producer.outbox;

import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.KafkaFailures;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.event.Event;
import io.keyjournal.schemas.operation.Causes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that carries an outbox to Kafka, one batch at a time, each until it has arrived. All
 * that can block happens here, even making the producer, which looks up the brokers' names.
 */
public final class Courier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final long RETRY_MILLIS = 500;

  /**
   * A batch ends in a flush, so the producer need not send sooner. Its own retries write nothing
   * twice, so it gets long to succeed before the batch goes again.
   */
  private static final Map<String, Integer> TUNING =
      Map.of(
          ProducerConfig.LINGER_MS_CONFIG, 1000,
          ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 120_000);

  private final JournalConfig config;
  private final Outbox outbox;
  private final Thread thread = new Thread(this::run, "keyjournal-courier");
  private volatile boolean closed;
  private @Nullable Publisher publisher;
  private boolean failing;

  private Courier(JournalConfig config, Outbox outbox) {
    this.config = config;
    this.outbox = outbox;
  }

  public static Courier start(JournalConfig config, Outbox outbox) {
    Courier courier = new Courier(config, outbox);
    courier.thread.setDaemon(true);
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
    while (!tryToDeliver(batch)) {
      if (closed) {
        throw new InterruptedException();
      }
      discardPublisher();
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private boolean tryToDeliver(List<Event> events) {
    try {
      if (publisher == null) {
        requireTopic();
        publisher = new Publisher(config, TUNING);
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
    Admin admin = Admin.create(config.clientProperties(Map.of()));
    try {
      KafkaFailures.await(config, admin.describeTopics(List.of(config.topic())).allTopicNames());
    } finally {
      admin.close(Duration.ZERO);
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
    try {
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
