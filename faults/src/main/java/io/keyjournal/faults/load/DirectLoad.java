package io.keyjournal.faults.load;

import io.keyjournal.faults.deployment.CacheServer;
import io.keyjournal.faults.deployment.CallGenerator;
import io.keyjournal.faults.deployment.Deployment;
import io.keyjournal.faults.deployment.Workers;
import io.keyjournal.faults.model.HistoryEntry.Write;
import io.keyjournal.faults.model.HistoryLog;
import io.keyjournal.faults.model.KeyFamily;
import io.keyjournal.faults.model.Promise.Violation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes without the library, and watches the servers, the vault and the index. */
public final class DirectLoad implements AutoCloseable {
  private static final List<KeyFamily> UNJOURNALED = List.of(KeyFamily.PLAIN, KeyFamily.SHARED);

  private final Workers workers = new Workers();
  private final List<PlainClient> clients = new ArrayList<>();

  public DirectLoad(
      Deployment deployment,
      PoolApi service,
      IdleKeys idle,
      HistoryLog notes,
      long seed,
      Consumer<Violation> violations) {
    for (String server : KeyFamily.SERVERS) {
      CallGenerator writes =
          new CallGenerator(() -> Write.PLAIN, 0, clients.size(), seed, UNJOURNALED);
      PlainClient writer = connect(deployment.cache(server));
      workers.repeat(() -> 50, () -> writer.write(writes.write(server), notes));

      CallGenerator lookups =
          new CallGenerator(() -> Write.PLAIN, 0, clients.size(), seed, KeyFamily.GUARDED);
      workers.repeat(() -> 500, () -> service.guarded(lookups.key(server)).ifPresent(notes::add));

      // The guard owes a repair only for a value that the vault was seen to have.
      Iterator<String> guarded =
          Stream.generate(() -> KeyFamily.guardedKeysOn(server)).flatMap(List::stream).iterator();
      workers.repeat(() -> 100, () -> service.guarded(guarded.next()).ifPresent(notes::add));
      PlainClient reader = connect(deployment.cache(server));
      workers.repeat(() -> 1500, () -> reader.sweep(KeyFamily.keysOn(server), notes));
    }
    workers.repeat(
        () -> 1000, () -> Operator.attempt(() -> idle.checkListing().forEach(violations)));
  }

  /** Throws what has stopped a part of the load, if anything has. */
  public void requireRunning() {
    workers.requireRunning();
  }

  private PlainClient connect(CacheServer cache) {
    PlainClient client = new PlainClient(cache);
    clients.add(client);
    return client;
  }

  @Override
  public void close() {
    workers.close();
    clients.forEach(PlainClient::close);
  }
}
