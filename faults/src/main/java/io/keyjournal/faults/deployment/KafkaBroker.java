package io.keyjournal.faults.deployment;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** One of the brokers, in a process of its own, with one listener for apps and one for nodes. */
final class KafkaBroker {
  final NetworkLink fromApps;
  final NetworkLink fromNodes;
  final JavaProcess node;

  /** Every broker is a controller too, and has its place among their addresses as its id. */
  KafkaBroker(Path directory, JvmLauncher jvms, int id, List<Server> controllers, Uuid cluster) {
    String name = Fault.KAFKA + id;
    Server forApps = Deployment.freeAddress();
    Server forNodes = Deployment.freeAddress();
    Server forBrokers = Deployment.freeAddress();
    fromApps = new NetworkLink(forApps);
    fromNodes = new NetworkLink(forNodes);
    Path data = PrivateFiles.directory(directory.resolve("data").resolve(name));
    List<String> arguments =
        List.of(
            data.toString(),
            Integer.toString(forNodes.port()),
            "node.id=" + id,
            "listeners=CLIENT://%s,APPS://%s,BROKERS://%s,CONTROLLER://%s"
                .formatted(forNodes, forApps, forBrokers, controllers.get(id - 1)),
            "advertised.listeners=CLIENT://%s,APPS://%s,BROKERS://%s"
                .formatted(fromNodes.address(), fromApps.address(), forBrokers),
            "listener.security.protocol.map=CLIENT:PLAINTEXT,APPS:PLAINTEXT,BROKERS:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name=BROKERS",
            "offsets.topic.replication.factor=" + controllers.size(),
            "num.network.threads=1",
            // The model must know when Kafka had a marker, which may be long after it was sent.
            "log.message.timestamp.type=LogAppendTime",
            IntStream.range(0, controllers.size())
                .mapToObj(at -> (at + 1) + "@" + controllers.get(at))
                .collect(Collectors.joining(",", "controller.quorum.voters=", "")));
    if (controllers.size() > 1) {
      join(data, id, cluster);
    }
    node =
        new JavaProcess(
            name,
            directory,
            () -> jvms.command(KafkaBroker.class, arguments),
            Optional.of(forNodes));
  }

  /** Left to itself, each broker would found a cluster of its own. */
  private static void join(Path data, int id, Uuid cluster) {
    try {
      Files.writeString(
          data.resolve("meta.properties"),
          "version=1\nnode.id=%d\ncluster.id=%s\ndirectory.id=%s\n"
              .formatted(id, cluster, Uuid.randomUuid()),
          StandardOpenOption.CREATE,
          StandardOpenOption.SYNC);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes a directory, a port, and broker settings as {@code NAME=VALUE}. */
  public static void main(String[] arguments) {
    Map<String, String> settings =
        Arrays.stream(arguments, 2, arguments.length)
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
    EmbeddedKafka kafka =
        EmbeddedKafka.startDurable(Path.of(arguments[0]), Integer.parseInt(arguments[1]), settings);
    Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
  }
}
