package io.keyjournal.index.purge;

import io.keyjournal.api.BumpResult;
import io.keyjournal.core.Key;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.Server;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Outcome;
import io.keyjournal.wire.ServerPool;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Invalidates a namespace by deleting its version from every server. */
public final class NamespaceBump {
  private NamespaceBump() {}

  /** The key prefix is what the apps' key provider puts before each key, if anything. */
  public static BumpResult run(
      List<Server> servers,
      ConnectionSettings settings,
      Optional<Journal> journal,
      String namespace,
      String keyPrefix) {
    Key key = Key.of(keyPrefix + NamespaceVersion.keyOf(namespace));
    AtomicInteger deleted = new AtomicInteger();
    ServerPool pool = new ServerPool(servers, settings);
    Set<Server> done =
        pool.askEach(
                connection -> {
                  connection.delete(
                      key, (unused, outcome) -> deleted.addAndGet(outcome == Outcome.DONE ? 1 : 0));
                  connection.await();
                  return connection.server();
                })
            .keySet();
    if (journal.isPresent()) {
      Publisher.Batch batch = journal.get().publisher().batch();
      long now = System.currentTimeMillis();
      done.forEach(s -> batch.add(Command.delete(key, s.name(), now, "keyjournal")));
      batch.await();
    }
    return new BumpResult(
        namespace, deleted.get(), pool.unreachable(), !pool.unreachable().isEmpty());
  }
}
