package io.keyjournal.journal;

import io.keyjournal.core.operation.Progress;
import io.keyjournal.schemas.Event;
import io.keyjournal.schemas.EventCodec;
import io.keyjournal.schemas.Marker;
import io.keyjournal.schemas.Purged;
import io.keyjournal.schemas.UnreadableEventException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads the journal on from a fence, each partition in order. A record that is unreadable or that
 * Kafka has dropped is delivered as a {@link Marker.Gap}. For one thread.
 */
public final class JournalReader implements AutoCloseable {

  /**
   * Receives events. A marker comes once for each partition, and a {@link Purged} as its commands.
   */
  @FunctionalInterface
  public interface Handler {
    void accept(int partition, Event event);
  }

  private final JournalConfig config;
  private final EventCodec codec;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final String topicId;
  private final List<TopicPartition> partitions;
  private final long[] next;

  JournalReader(JournalConfig config, Fence from) {
    this.config = config;
    codec = config.codec();
    topicId = from.topicId();
    partitions = Topics.partitions(config.topic(), from.partitions());
    next = from.offsets().stream().mapToLong(Long::longValue).toArray();
    Map<String, Object> properties =
        config.clientProperties(
            Map.of(
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                10_000,
                ConsumerConfig.RECEIVE_BUFFER_CONFIG,
                -1,
                // A restore has a reader for each snapshot, and each would buffer up to 50 MiB.
                ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
                4 << 20,
                // Closing waits for the fetch in flight.
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                100,
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                (int) config.timeout().toMillis()));
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    try {
      consumer =
          new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw KafkaFailures.explain(config, e);
    }
    consumer.assign(partitions);
    rewind();
  }

  /** The place after the last event delivered. */
  public Fence position() {
    return new Fence(topicId, Arrays.stream(next).boxed().toList());
  }

  /**
   * Delivers the events that are ready, waiting at most {@code wait} for the first. If the handler
   * throws, the next call starts with the same event.
   *
   * @return how many; 0 is no proof of having reached the end, as Kafka may be down
   */
  public int poll(Duration wait, Handler handler) {
    try {
      return deliver(wait, handler);
    } catch (RuntimeException e) {
      rewind();
      throw e instanceof KafkaException ? KafkaFailures.explain(config, e) : e;
    }
  }

  /** Delivers every event before the fence, and perhaps some after it. */
  public void readTo(Fence end, Handler handler, Progress progress) {
    long lastHeard = System.nanoTime();
    while (position().distanceTo(end) > 0) {
      progress.stopIfCancelled();
      int delivered = poll(Duration.ofMillis(100), handler);
      progress.advance(delivered);
      if (delivered > 0) {
        lastHeard = System.nanoTime();
      } else if (System.nanoTime() - lastHeard > config.timeout().toNanos()) {
        throw KafkaFailures.explain(config, new TimeoutException());
      }
    }
  }

  private int deliver(Duration wait, Handler handler) {
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(wait);
    } catch (OffsetOutOfRangeException e) {
      return skipDropped(e, handler);
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      Event event = decode(record);
      if (event instanceof Purged purged) {
        purged.commands().forEach(delete -> handler.accept(record.partition(), delete));
      } else {
        handler.accept(record.partition(), event);
      }
      next[record.partition()] = record.offset() + 1;
    }
    // A transactional writer leaves offsets that hold no record.
    records.nextOffsets().forEach((p, offset) -> next[p.partition()] = offset.offset());
    return records.count();
  }

  private Event decode(ConsumerRecord<byte[], byte[]> record) {
    try {
      return codec.decode(record.value());
    } catch (UnreadableEventException e) {
      return e.asGap(record.timestamp());
    }
  }

  private int skipDropped(OffsetOutOfRangeException dropped, Handler handler) {
    consumer
        .beginningOffsets(dropped.partitions())
        .forEach(
            (partition, start) -> {
              long missing = Math.max(0, start - next[partition.partition()]);
              handler.accept(
                  partition.partition(),
                  new Marker.Gap(
                      "Kafka dropped events before they were read",
                      missing,
                      0,
                      System.currentTimeMillis(),
                      "keyjournal"));
              next[partition.partition()] = start;
              consumer.seek(partition, start);
            });
    return dropped.partitions().size();
  }

  private void rewind() {
    partitions.forEach(partition -> consumer.seek(partition, next[partition.partition()]));
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
