package io.keyjournal.sink.lookup;

import io.keyjournal.api.Location;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Item;
import io.keyjournal.wire.KeyForm;
import io.keyjournal.wire.Outcome;
import io.keyjournal.wire.ServerPool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Finds where a key really is, by asking every server at once. Their LRUs are left alone. */
public final class Locate {

  private Locate() {}

  /** The copies come in the order of the servers. */
  public static Location run(Key key, List<Server> servers, ConnectionSettings settings) {
    if (KeyForm.of(key) == KeyForm.NONE) {
      throw new BadInputException(Outcome.UNADDRESSABLE.problem());
    }
    try (ServerPool pool = new ServerPool(servers, settings)) {
      Collection<List<Location.Copy>> answers =
          pool.askEach(connection -> ask(key, connection)).values();
      List<Unreachable> unreachable = pool.unreachable();
      return new Location(
          answers.stream().flatMap(List::stream).toList(), unreachable, !unreachable.isEmpty());
    }
  }

  private static List<Location.Copy> ask(Key key, Connection connection) {
    List<Location.Copy> copies = new ArrayList<>();
    long askedAt = System.currentTimeMillis();
    connection.inspect(
        key, Item.Handler.ofHits(item -> copies.add(copy(connection.server(), item, askedAt))));
    connection.await();
    return copies;
  }

  private static Location.Copy copy(Server server, Item item, long askedAt) {
    Deadline deadline = item.deadline();
    long ttl = deadline.isNever() ? -1 : (deadline.epochMillis() - askedAt) / 1000;
    return new Location.Copy(
        server,
        ttl,
        deadline.instant().orElse(null),
        item.size(),
        Integer.toUnsignedLong(item.flags()));
  }
}
