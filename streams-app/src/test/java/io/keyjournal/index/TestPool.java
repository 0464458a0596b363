package io.keyjournal.index;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.Ports;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.index.entry.IndexEntry;
import io.keyjournal.journal.Fence;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.journal.JournalReader;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.Event;
import io.keyjournal.testkit.Scratch;
import io.keyjournal.testkit.TestKafka;
import io.keyjournal.testkit.TextClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A journal on a real Kafka, and the index nodes that a test starts on it. */
public final class TestPool implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  public final Journal journal;

  private final Path directory = Scratch.directory("index");
  private final Map<String, KeyIndex> nodes = new ConcurrentHashMap<>();

  public TestPool() {
    this(JournalConfig.of(TestKafka.address(), TestKafka.newPool()));
  }

  public TestPool(JournalConfig config) {
    journal = new Journal(config.withTimeout(Duration.ofSeconds(30)));
    journal.ensureTopic();
    // Answers only once every partition has its leader.
    journal.end();
  }

  /** The same name gives the same directory. */
  public IndexConfig config(String name, Server... servers) {
    return IndexConfig.of(
        directory.resolve(name),
        new ServerDirectory(List.of(servers)),
        Ports.LOOPBACK + ":" + Ports.free());
  }

  public KeyIndex start(Server... servers) {
    return start(config("node", servers));
  }

  public KeyIndex start(IndexConfig config) {
    KeyIndex node = KeyIndex.start(config, journal, this::call);
    nodes.put(config.address(), node);
    catchUp(node);
    return node;
  }

  private byte[] call(String address, byte[] request) {
    KeyIndex node = nodes.get(address);
    return node == null ? ChildNode.call(address, request) : node.answer(request);
  }

  public void catchUp(KeyIndex node) {
    node.awaitCaughtUp(journal.end(), Progress.NONE);
  }

  public void publish(Stream<? extends Event> events) {
    Publisher.Batch batch = journal.publisher().batch();
    events.forEach(batch::add);
    batch.await();
  }

  void publishRaw(String key, byte[] value) throws Exception {
    try (KafkaProducer<String, byte[]> producer =
        new KafkaProducer<>(
            journal.config().clientProperties(Map.of()),
            new StringSerializer(),
            new ByteArraySerializer())) {
      producer.send(new ProducerRecord<>(journal.config().topic(), key, value)).get();
    }
  }

  public static Command set(String key, Server server, int ttl, int size) {
    long now = System.currentTimeMillis();
    return Command.set(Key.of(key), server.name(), Deadline.ofTtl(ttl, now), size, now, "shop");
  }

  /** Writes to a server and journals it, as an app with the library does. */
  public void write(Server server, Stream<String> keys, int ttl, int size) {
    List<Command> events = new ArrayList<>();
    try (TextClient client = new TextClient(server)) {
      keys.forEach(
          key -> {
            client.setQuietly(key, 7, ttl, new byte[size]);
            events.add(set(key, server, ttl, size));
          });
      client.sync();
    }
    publish(events.stream());
  }

  /** The events that were journaled after a fence. */
  public List<Event> eventsSince(Fence start) {
    List<Event> events = new ArrayList<>();
    try (JournalReader reader = journal.read(start)) {
      reader.readTo(journal.end(), (partition, event) -> events.add(event), Progress.NONE);
    }
    return events;
  }

  public static Stream<String> named(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i);
  }

  /** Every page of a listing. */
  public static List<IndexEntry> list(KeyIndex node, EntrySelection selection, int pageSize) {
    List<IndexEntry> all = new ArrayList<>();
    String cursor = null;
    do {
      KeyIndex.Page page = node.page(selection, cursor, pageSize);
      all.addAll(page.entries());
      cursor = page.next().orElse(null);
    } while (cursor != null);
    return all;
  }

  public static List<String> keys(KeyIndex node, EntrySelection selection) {
    return list(node, selection, 5000).stream().map(entry -> entry.key().toString()).toList();
  }

  @Override
  public void close() {
    nodes.values().forEach(KeyIndex::close);
    journal.close();
    PrivateFiles.deleteTree(directory);
  }
}
