package io.keyjournal.server.operations;

import io.keyjournal.api.BumpResult;
import io.keyjournal.api.Location;
import io.keyjournal.config.Config;
import io.keyjournal.core.Key;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.Server;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.wire.Locate;
import io.keyjournal.wire.Outcome;
import io.keyjournal.wire.ServerPool;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** The operations that go straight to a pool's servers. */
public final class Operations {
  private Operations() {}

  public static Location locate(Config config, Key key) {
    Locate.Result result = Locate.run(key, config.requireServers(), config.memcached());
    return new Location(
        result.found().stream().map(Operations::copy).toList(),
        result.unreachable(),
        result.isPartial());
  }

  private static Location.Copy copy(Locate.Copy copy) {
    return new Location.Copy(
        copy.server(),
        copy.ttl(),
        copy.deadline().instant().orElse(null),
        copy.size(),
        copy.flags());
  }

  /**
   * Invalidates a namespace by deleting its version from every server.
   *
   * @param keyPrefix what the apps' key provider puts before each key, if anything
   */
  public static BumpResult bump(
      Config config, Optional<Journal> journal, String namespace, String keyPrefix) {
    Key key = Key.of(keyPrefix + NamespaceVersion.keyOf(namespace));
    AtomicInteger deleted = new AtomicInteger();
    ServerPool pool = new ServerPool(config.requireServers(), config.memcached());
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
