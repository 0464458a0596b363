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
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread and the producer that carry a lane to Kafka, one batch at a time, each until it has
 * arrived. All that can block happens here, even making the producer, which looks up the brokers'
 * names.
 */
final class LaneSender {
  private static final Logger LOG = LoggerFactory.getLogger(LaneSender.class);

  /** A batch ends in a flush, so the producer need not send sooner. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  /** The producer's own retries write nothing twice, unlike sending the batch again. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  final LongAdder restarts = new LongAdder();
  final BackgroundTask task;

  private final JournalConfig config;
  private final Outbox outbox;
  private final Lane lane;
  private final Heartbeats heartbeats;
  private List<Event> undelivered = List.of();
  private volatile @Nullable Publisher publisher;
  private @Nullable Thread sending;
  private boolean failing;

  /** Starts the thread. */
  LaneSender(String name, JournalConfig config, Outbox outbox, Lane lane, Heartbeats heartbeats) {
    this.config = config;
    this.outbox = outbox;
    this.lane = lane;
    this.heartbeats = heartbeats;
    task = BackgroundTask.start(name, Duration.ZERO, this::step, this::discardPublisher);
  }

  private void step() throws InterruptedException {
    try {
      sendNext();
    } catch (RuntimeException e) {
      restart();
      throw new UnavailableException(
          "events for %s wait in the buffer: %s".formatted(config.topic(), Causes.describe(e)), e);
    } catch (Error e) {
      restart();
      throw e;
    }
  }

  /** The first batch is empty, so that the producer is ready before any event. */
  private void sendNext() throws InterruptedException {
    if (lane == outbox.plain) {
      send(heartbeats::beforeBatch);
    } else {
      send(Publisher::awaitReady);
      heartbeats.awaitIntroduction();
    }
    if (!undelivered.isEmpty()) {
      send(this::deliver);
      int delivered = undelivered.size();
      undelivered = List.of();
      outbox.acknowledge(lane, delivered);
    }
    if (lane == outbox.plain) {
      send(heartbeats::afterBatch);
    }
    if (failing) {
      LOG.info("events reach {} again", config);
      failing = false;
    }
    undelivered = outbox.take(lane);
  }

  private void deliver(Publisher through) {
    Publisher.Batch batch = through.batch();
    Consumer<Event> add = batch::add;
    undelivered.forEach(event -> outbox.clock().correct(event, add));
    batch.await();
  }

  private void send(Consumer<Publisher> work) {
    Publisher current = publisher;
    if (current == null) {
      requireTopic();
      current = new Publisher(config, LINGER, PATIENCE);
      publisher = current;
      current.awaitReady();
    }
    setSending(Thread.currentThread());
    try {
      work.accept(current);
    } finally {
      setSending(null);
      // An interrupt from the watchdog must not end the task; one that stops it need not.
      Thread.interrupted();
    }
  }

  private synchronized void setSending(@Nullable Thread thread) {
    sending = thread;
  }

  /** A producer whose own thread an {@link Error} has ended never answers, nor times out. */
  synchronized void interruptIfProducerDied() {
    Publisher current = publisher;
    if (sending != null && current != null && current.hasDied()) {
      sending.interrupt();
    }
  }

  /** Asked by a producer, a stock broker would make the topic, with one partition and one copy. */
  private void requireTopic() {
    try (Journal journal = new Journal(config)) {
      journal.end();
    }
  }

  /** After some failures a producer stays unusable, so none is kept after any. */
  private void restart() {
    restarts.increment();
    failing = true;
    discardPublisher();
  }

  private void discardPublisher() {
    Publisher discarded = publisher;
    publisher = null;
    if (discarded != null) {
      Thread.interrupted();
      discarded.close(Duration.ZERO);
    }
  }
}
