package io.keyjournal.faults.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.api.Route;
import io.keyjournal.api.client.ApiClient;
import io.keyjournal.api.client.ApiRequest;
import io.keyjournal.api.client.NoAnswerException;
import io.keyjournal.core.Server;
import io.keyjournal.faults.model.HistoryEntry.Delivery;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A guarding {@code keyjournal proxy}, with an address for each server. Thread-safe. */
final class ProxyProcess {
  private static final Pattern NONE_BUFFERED =
      Pattern.compile("(?m)^keyjournal_proxy_events_buffered\\S* 0(\\.0)?$");
  private static final Pattern SOME_DELIVERED =
      Pattern.compile("(?m)^keyjournal_proxy_events_delivered_total\\S* [1-9]");

  final JavaProcess process;
  private final HistoryLog notes;
  private final List<Server> addresses =
      KeyFamily.SERVERS.stream().map(server -> Deployment.freeAddress()).toList();
  private final Server probes = Deployment.freeAddress();
  private final ApiClient metrics = new ApiClient("http://" + probes, ApiClient.Options.DEFAULT);
  private final AtomicInteger lives = new AtomicInteger();

  /**
   * Does not start it.
   *
   * @param command makes the command of one life, from its number
   */
  ProxyProcess(Path directory, HistoryLog notes, Function<Integer, ProcessBuilder> command) {
    this.notes = notes;
    process =
        new JavaProcess(
            Write.PROXY,
            directory,
            () -> named(command.apply(lives.incrementAndGet())),
            Optional.of(probes));
    process.onStop(this::noteSignOff);
  }

  private ProcessBuilder named(ProcessBuilder command) {
    command.command().add("--metrics-port=" + probes.port());
    command.environment().put("KEYJOURNAL_PROXY_SOURCE", life());
    return command;
  }

  /** The name of the latest life, which is the source of its events. */
  String life() {
    return Write.PROXY + "." + lives.get();
  }

  Server addressFor(String server) {
    return addresses.get(KeyFamily.SERVERS.indexOf(server));
  }

  /** An event is buffered before its client has the reply, and until Kafka has it. */
  void noteDelivery() {
    String life = life();
    long upTo = System.currentTimeMillis();
    try {
      String samples = new String(metrics.send(new ApiRequest(Route.METRICS)).body(), UTF_8);
      if (NONE_BUFFERED.matcher(samples).find()
          && SOME_DELIVERED.matcher(samples).find()
          && life.equals(life())) {
        notes.add(new Delivery(life, upTo, System.currentTimeMillis()));
      }
    } catch (NoAnswerException down) {
      // Then nothing is known.
    }
  }

  /** On SIGTERM it delivers every event, or says that it could not. */
  private void noteSignOff(String output) {
    if (!output.contains("events never reached")) {
      long now = System.currentTimeMillis();
      notes.add(new Delivery(life(), now, now));
    }
  }
}
