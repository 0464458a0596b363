package io.keyjournal.faults.deployment;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.faults.model.HistoryEntry.Fault;
import io.keyjournal.testkit.Jvm;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Kafka in a process of its own, with one listener for apps and one for nodes. */
final class KafkaBroker {
  private final Server forApps = Deployment.freeAddress();
  private final Server forNodes = Deployment.freeAddress();
  private final Server controller = Deployment.freeAddress();
  final NetworkLink fromApps = new NetworkLink(forApps);
  final NetworkLink fromNodes = new NetworkLink(forNodes);
  final JavaProcess node;

  KafkaBroker(Path directory) {
    List<String> arguments =
        List.of(
            directory.resolve("data/kafka").toString(),
            Integer.toString(forNodes.port()),
            "listeners=CLIENT://%s,APPS://%s,CONTROLLER://%s"
                .formatted(forNodes, forApps, controller),
            "advertised.listeners=CLIENT://%s,APPS://%s"
                .formatted(fromNodes.address(), fromApps.address()),
            "listener.security.protocol.map=CLIENT:PLAINTEXT,APPS:PLAINTEXT,CONTROLLER:PLAINTEXT",
            // The model must know when Kafka had a marker, which may be long after it was sent.
            "log.message.timestamp.type=LogAppendTime",
            "controller.quorum.voters=1@" + controller);
    node =
        new JavaProcess(
            Fault.KAFKA,
            directory,
            () -> Jvm.command(KafkaBroker.class, arguments.toArray(String[]::new)),
            Optional.of(forNodes));
  }

  /** Takes a directory, a port, and broker settings as {@code NAME=VALUE}. */
  public static void main(String[] arguments) {
    Map<String, String> settings =
        Arrays.stream(arguments, 2, arguments.length)
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
    EmbeddedKafka kafka =
        EmbeddedKafka.start(Path.of(arguments[0]), Integer.parseInt(arguments[1]), settings);
    Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
  }
}
