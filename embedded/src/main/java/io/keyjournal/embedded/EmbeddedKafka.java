package io.keyjournal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** A one-node Kafka in this process, on loopback. The only user of Kafka's internal APIs. */
public final class EmbeddedKafka implements AutoCloseable {
  private final KafkaRaftServer server;
  private final int port;
  private final @Nullable LazyTopics lazyTopics;

  private EmbeddedKafka(KafkaRaftServer server, int port, boolean durable) {
    this.server = server;
    this.port = port;
    lazyTopics = durable ? new LazyTopics(Ports.LOOPBACK + ":" + port) : null;
  }

  /**
   * Starts a broker that outlasts a power cut. It has no second copy to rely on, so it syncs each
   * batch before it acknowledges it or shows it to a consumer.
   */
  public static EmbeddedKafka startDurable(
      Path directory, int port, Map<String, String> overrides) {
    return start(directory, port, Ports.free(), overrides, true);
  }

  /** The second port is the one on which the broker reaches its own controller. */
  public static EmbeddedKafka startDurable(Path directory, int port, int controllerPort) {
    return start(directory, port, controllerPort, Map.of(), true);
  }

  /** Starts a broker on the data in the directory, which is made if it is missing. */
  public static EmbeddedKafka start(Path directory, int port) {
    return start(directory, port, Map.of());
  }

  /** The overrides are broker settings. The client listener is named {@code CLIENT}. */
  public static EmbeddedKafka start(Path directory, int port, Map<String, String> overrides) {
    return start(directory, port, Ports.free(), overrides, false);
  }

  private static EmbeddedKafka start(
      Path directory,
      int port,
      int controllerPort,
      Map<String, String> overrides,
      boolean durable) {
    Ports.requireFree(port, "Kafka");
    Ports.requireFree(controllerPort, "Kafka's controller");
    Path data = PrivateFiles.directory(directory).toAbsolutePath();
    Properties settings = settings(data, port, controllerPort);
    if (durable) {
      settings.put("log.flush.interval.messages", "1");
      settings.put("log.flush.scheduler.interval.ms", "1000");
    }
    settings.putAll(overrides);
    try {
      if (Files.notExists(data.resolve("meta.properties"))) {
        format(data);
      }
      if (durable) {
        sync(data);
      }
      KafkaRaftServer server =
          new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
      try {
        server.startup();
      } catch (RuntimeException e) {
        server.shutdown();
        throw e;
      }
      return new EmbeddedKafka(server, port, durable);
    } catch (Exception e) {
      throw new KeyJournalException("Kafka cannot start in " + data + ": " + Causes.describe(e), e);
    }
  }

  private static Properties settings(Path data, int port, int controllerPort) {
    String client = "CLIENT://" + Ports.LOOPBACK + ":" + port;
    String controller = Ports.LOOPBACK + ":" + controllerPort;
    Properties settings = new Properties();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put("log.dirs", data.toString());
    settings.put("listeners", client + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", client);
    settings.put("listener.security.protocol.map", "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("inter.broker.listener.name", "CLIENT");
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("auto.create.topics.enable", "false");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "4");
    settings.put("socket.send.buffer.bytes", "-1");
    settings.put("socket.receive.buffer.bytes", "-1");
    settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(32 << 20));
    settings.put("log.segment.bytes", Integer.toString(128 << 20));
    // After a kill, the broker can register again only once its old session has timed out.
    settings.put("broker.session.timeout.ms", "3000");
    settings.put("broker.heartbeat.interval.ms", "1000");
    // The rest spares an idle broker threads that wake, and records that say nothing.
    settings.put("metadata.max.idle.interval.ms", "0");
    settings.put("group.coordinator.threads", "1");
    settings.put("background.threads", "2");
    return settings;
  }

  private static void format(Path data) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .addDirectory(data.toString())
        .setMetadataLogDirectory(data.toString())
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .run();
  }

  /** Kafka does not sync all that it formats, nor what a killed broker had only written. */
  private static void sync(Path data) throws IOException {
    try (Stream<Path> tree = Files.walk(data)) {
      for (Path path :
          Stream.concat(tree, Stream.ofNullable(data.getParent()))
              .filter(Files::isReadable)
              .toList()) {
        try (FileChannel file = FileChannel.open(path)) {
          file.force(true);
        }
      }
    }
  }

  /** The broker as {@code host:port}. */
  public String address() {
    return Ports.LOOPBACK + ":" + port;
  }

  @Override
  public void close() {
    if (lazyTopics != null) {
      lazyTopics.close();
    }
    server.shutdown();
    server.awaitShutdown();
  }
}
