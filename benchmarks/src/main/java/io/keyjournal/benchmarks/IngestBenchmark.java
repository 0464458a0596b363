package io.keyjournal.benchmarks;

import static io.keyjournal.journal.KafkaFailures.await;

import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.Ports;
import io.keyjournal.index.IndexConfig;
import io.keyjournal.index.KeyIndex;
import io.keyjournal.index.entry.EntrySelection;
import io.keyjournal.journal.Journal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;

/**
 * The index and a stock Streams reduce each read one journal of distinct keys into RocksDB, with a
 * changelog. Each is timed from its start to its last event, in turns, after a short warm-up. Both
 * run on their defaults: one stream thread for the reduce, and one a core for the index.
 */
final class IngestBenchmark implements Benchmarks.Row {
  private static final Server SERVER = Server.parse("127.0.0.1:11211");
  private static final int WARM_UP_EVENTS = 200_000;

  private record Round(
      double index, double stock, double storeBytes, double changelogBytes, double journalBytes) {}

  @Override
  public void run(Bench bench) throws InterruptedException {
    int events = bench.items();
    List<Round> rounds = new ArrayList<>();
    try (EmbeddedKafka kafka = EmbeddedKafka.start(bench.scratch("kafka"), Ports.free())) {
      round(bench, kafka, "warm-up", WARM_UP_EVENTS);
      while (rounds.size() < bench.rounds()) {
        rounds.add(round(bench, kafka, "round" + rounds.size(), events));
      }
    }
    double index = Bench.median(rounds.stream().mapToDouble(Round::index).toArray());
    double stock = Bench.median(rounds.stream().mapToDouble(Round::stock).toArray());
    bench.figure("stock groupByKey().reduce()", events / stock, "events/s");
    bench.figure("the index", events / index, "events/s");
    bench.ratioAtLeast("index / stock", stock / index, 4);
    bench.figure("the store", rounds.get(0).storeBytes / events, "bytes a key");
    bench.figure("its changelog", rounds.get(0).changelogBytes / events, "bytes a key");
    bench.figure("the journal", rounds.get(0).journalBytes / events, "bytes an event");
  }

  private static Round round(Bench bench, EmbeddedKafka kafka, String name, int events)
      throws InterruptedException {
    Pool pool = new Pool(name);
    IndexConfig config =
        IndexConfig.of(bench.scratch(name), new ServerDirectory(List.of(SERVER)), "127.0.0.1:8711");
    try (Journal journal = JournalLoad.open(kafka.address(), pool)) {
      journal.ensureTopic();
      JournalLoad.publish(journal, SERVER, 0, events);
      return new Round(
          index(config, journal, events),
          reduce(journal, bench.scratch(name + "-stock"), events),
          storeBytes(config, journal),
          topicBytes(journal, pool.kafkaName("index")),
          topicBytes(journal, journal.config().topic()));
    }
  }

  private static double index(IndexConfig config, Journal journal, int events) {
    long start = System.nanoTime();
    try (KeyIndex index = KeyIndex.start(config, journal, KeyIndex.PeerClient.NONE)) {
      index.awaitCaughtUp(journal.end(), Progress.NONE);
      double seconds = (System.nanoTime() - start) / 1e9;
      Bench.require("keys in the index", events, index.count(EntrySelection.of("*")));
      return seconds;
    }
  }

  /** After a restart, when the write buffers are on disk too. */
  private static long storeBytes(IndexConfig config, Journal journal) {
    try (KeyIndex index = KeyIndex.start(config, journal, KeyIndex.PeerClient.NONE)) {
      index.awaitCaughtUp(journal.end(), Progress.NONE);
      return index.totals().storeBytes();
    }
  }

  private static double reduce(Journal journal, Path state, int events)
      throws InterruptedException {
    CountDownLatch read = new CountDownLatch(events);
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(journal.config().topic(), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
        .peek((key, event) -> read.countDown())
        .groupByKey()
        .reduce((older, newer) -> newer);
    Properties properties = new Properties();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, "stock-" + journal.config().pool());
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, journal.config().kafka());
    properties.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    long start = System.nanoTime();
    try (KafkaStreams streams = new KafkaStreams(builder.build(), properties)) {
      streams.start();
      read.await();
      return (System.nanoTime() - start) / 1e9;
    }
  }

  private static long topicBytes(Journal journal, String prefix) {
    return await(journal.config(), journal.admin().describeLogDirs(List.of(1)).allDescriptions())
        .values()
        .stream()
        .flatMap(broker -> broker.values().stream())
        .flatMap(directory -> directory.replicaInfos().entrySet().stream())
        .filter(replica -> replica.getKey().topic().startsWith(prefix))
        .mapToLong(replica -> replica.getValue().size())
        .sum();
  }
}
