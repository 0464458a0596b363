package io.keyjournal.journal;

import io.keyjournal.core.Key;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.schemas.Notice;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** One pool's journal, for the services and commands. Thread-safe. */
public final class Journal implements AutoCloseable {
  public static final int DEFAULT_PARTITIONS = 4;
  public static final Duration DEFAULT_RETENTION = Duration.ofDays(7);

  private final JournalConfig config;
  private final Admin admin;
  private final Topics topics;
  private final JournalEnd ends = new JournalEnd(this);
  private @Nullable Publisher publisher;
  private volatile @Nullable TopicDescription lastSeen;
  private volatile long heardAt = System.nanoTime();

  /** Does not wait for Kafka: the first request does. */
  public Journal(JournalConfig config) {
    this.config = config;
    int timeout = (int) config.timeout().toMillis();
    try {
      // Kafka refuses a limit for a whole call that is below the one for a request.
      int call = Math.max(timeout, config.millisOf(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 0));
      admin =
          Admin.create(
              config.clientProperties(
                  Map.of(
                      AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, call,
                      AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout)));
    } catch (KafkaException e) {
      throw KafkaFailures.explain(config, e);
    }
    topics = new Topics(config, admin);
  }

  /** The partition that holds a key's events: Kafka's default for its bytes. */
  public static int partitionOf(Key key, int partitions) {
    return Utils.toPositive(Utils.murmur2(key.bytes())) % partitions;
  }

  public JournalConfig config() {
    return config;
  }

  public Admin admin() {
    return admin;
  }

  public Topics topics() {
    return topics;
  }

  /** Creates the topic with the defaults, or checks the one that exists. */
  public void ensureTopic() {
    ensureTopic(DEFAULT_PARTITIONS, DEFAULT_RETENTION);
  }

  public void ensureTopic(int partitions, Duration retention) {
    topics.ensure(PoolTopics.events(config, partitions, retention));
  }

  /** The publisher that this journal's users share. It is closed with the journal. */
  public synchronized Publisher publisher() {
    if (publisher == null) {
      publisher = new Publisher(config);
    }
    return publisher;
  }

  /** The place after the last event that Kafka has acknowledged. */
  public Fence end() {
    TopicDescription known = lastSeen;
    Optional<List<Long>> offsets = known == null ? Optional.empty() : topics.endIfUnchanged(known);
    if (known != null && offsets.isPresent()) {
      heardAt = System.nanoTime();
      return new Fence(known.topicId().toString(), offsets.get());
    }
    lastSeen = null;
    TopicDescription topic = topic();
    Fence end = fence(topic, OffsetSpec.latest());
    lastSeen = topic;
    heardAt = System.nanoTime();
    return end;
  }

  /** Whether Kafka has told its {@link #end} within a time, or this was made within it. */
  public boolean hasAnsweredWithin(Duration time) {
    return System.nanoTime() - heardAt < time.toNanos();
  }

  /** A fence, moved back in the partition of notices so that those since a time come after it. */
  public Fence withNoticesSince(Instant time, Fence fence) {
    long found =
        topics.offsets(topic(), OffsetSpec.forTimestamp(time.toEpochMilli())).get(Notice.PARTITION);
    List<Long> offsets = new ArrayList<>(fence.offsets());
    if (found >= 0) {
      offsets.set(Notice.PARTITION, Math.min(found, offsets.get(Notice.PARTITION)));
    }
    return new Fence(fence.topicId(), offsets);
  }

  /** The place before the first event that was journaled at a time or later. */
  public Fence before(Instant time) {
    Fence end = end();
    List<Long> found = topics.offsets(topic(), OffsetSpec.forTimestamp(time.toEpochMilli()));
    return new Fence(
        end.topicId(),
        IntStream.range(0, end.partitions())
            .mapToObj(p -> found.get(p) < 0 ? end.offsets().get(p) : found.get(p))
            .toList());
  }

  /** As {@link #end}, for those who must not wait for Kafka. */
  public JournalEnd ends() {
    return ends;
  }

  /** The place before the oldest event that Kafka still keeps. */
  public Fence start() {
    return fence(topic(), OffsetSpec.earliest());
  }

  /**
   * Why Kafka no longer holds every record since the fence; empty if it does. Gaps that writers
   * declared are records, and show in reading.
   */
  public Optional<String> whyNotWhole(Fence since) {
    Optional<TopicDescription> found = topics.describe(config.topic());
    if (found.isEmpty()) {
      return Optional.of("Kafka at " + config.kafka() + " has no topic " + config.topic());
    }
    TopicDescription topic = found.get();
    Optional<String> broken =
        since.whyNotContinuedBy(fence(topic, OffsetSpec.latest()), config.topic());
    if (broken.isPresent()) {
      return broken;
    }
    long dropped = since.distanceTo(fence(topic, OffsetSpec.earliest()));
    return dropped == 0
        ? Optional.empty()
        : Optional.of("Kafka no longer keeps " + dropped + " of the events since then");
  }

  /** Reads on from a fence. The caller closes the reader. */
  public JournalReader read(Fence from) {
    return read(from, InstantSource.system());
  }

  /** The clock dates the reader's {@link JournalReader.Status}. */
  public JournalReader read(Fence from, InstantSource clock) {
    return new JournalReader(this, from, clock);
  }

  /** Whether another record has taken the place of one that lies before an end. */
  public boolean hasReplaced(JournalReader.Mark mark, Fence end) {
    try (JournalReader reader = read(end).checking(List.of(mark))) {
      return reader.findsMarkReplaced();
    }
  }

  /**
   * Delivers about so many of the latest records, or all that Kafka keeps, less batches of
   * observations.
   */
  public void readLast(long records, JournalReader.Handler handler, Progress progress) {
    Fence oldest = start();
    Fence end = end();
    List<Long> offsets =
        IntStream.range(0, oldest.partitions())
            .mapToObj(
                p ->
                    Math.max(
                        oldest.offsets().get(p), end.offsets().get(p) - records / end.partitions()))
            .toList();
    Fence start = new Fence(oldest.topicId(), offsets);
    progress.phase("searching the journal", start.distanceTo(end));
    try (JournalReader reader = read(start).exceptBatches(any -> true)) {
      reader.catchUp(handler, progress);
    }
  }

  private TopicDescription topic() {
    return topics
        .describe(config.topic())
        .orElseThrow(
            () ->
                new UnavailableException(
                    "Kafka at %s has no topic %s: check the pool name, or start its service"
                        .formatted(config.kafka(), config.topic())));
  }

  private Fence fence(TopicDescription topic, OffsetSpec spec) {
    return new Fence(topic.topicId().toString(), topics.offsets(topic, spec));
  }

  @Override
  public synchronized void close() {
    if (publisher != null) {
      publisher.close();
    }
    ends.close();
    admin.close(Duration.ZERO);
  }
}
