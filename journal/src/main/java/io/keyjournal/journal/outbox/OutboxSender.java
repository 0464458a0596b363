package io.keyjournal.journal.outbox;

import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.BackgroundTask;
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
public final class OutboxSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxSender.class);

  /** A batch ends in a flush, so the producer need not send sooner. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  /** The producer's own retries write nothing twice, unlike sending the batch again. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final JournalConfig config;
  private final Outbox outbox;
  private final BackgroundTask task;
  private List<Event> undelivered = List.of();
  private @Nullable Publisher publisher;
  private boolean failing;

  /** Starts the thread. */
  public OutboxSender(JournalConfig config, Outbox outbox) {
    this.config = config;
    this.outbox = outbox;
    task = BackgroundTask.start("sender", Duration.ZERO, this::sendNext, this::discardPublisher);
  }

  /** The first batch is empty, so that the producer is ready before any event. */
  private void sendNext() throws InterruptedException {
    deliver(undelivered);
    int delivered = undelivered.size();
    undelivered = List.of();
    outbox.acknowledge(delivered);
    undelivered = outbox.take();
  }

  private void deliver(List<Event> events) {
    try {
      if (publisher == null) {
        requireTopic();
        publisher = new Publisher(config, LINGER, PATIENCE);
        publisher.awaitReady();
      }
      Publisher.Batch batch = publisher.batch();
      events.forEach(batch::add);
      batch.await();
    } catch (RuntimeException | Error e) {
      failing = true;
      discardPublisher();
      throw new UnavailableException(
          "events for %s wait in the buffer: %s".formatted(config.topic(), Causes.describe(e)), e);
    }
    if (failing) {
      LOG.info("events reach {} again", config);
      failing = false;
    }
  }

  /** Asked by a producer, a stock broker would make the topic, with one partition and one copy. */
  private void requireTopic() {
    try (Journal journal = new Journal(config)) {
      journal.end();
    }
  }

  /** After some failures a producer stays unusable, so none is kept after any. */
  private void discardPublisher() {
    Publisher discarded = publisher;
    publisher = null;
    if (discarded != null) {
      Thread.interrupted();
      discarded.close(Duration.ZERO);
    }
  }

  /** Stops at once, whatever the outbox still holds. */
  @Override
  public void close() {
    task.stop();
    task.close();
  }
}
