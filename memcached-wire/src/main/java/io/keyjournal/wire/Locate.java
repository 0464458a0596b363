package io.keyjournal.wire;

import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.BadInputException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Finds where a key really is, by asking every server at once. Their LRUs are left alone. */
public final class Locate {

  /**
   * One server's item. A failover can leave several, with different values.
   *
   * @param ttl seconds left; -1 for never
   * @param flags unsigned
   */
  public record Copy(Server server, long ttl, Deadline deadline, int size, long flags, long cas) {}

  /** The copies, in the order of the servers. */
  public record Result(List<Copy> found, List<Unreachable> unreachable) {
    public boolean isPartial() {
      return !unreachable.isEmpty();
    }
  }

  private Locate() {}

  public static Result run(Key key, List<Server> servers, ConnectionSettings settings) {
    if (KeyForm.of(key) == KeyForm.NONE) {
      throw new BadInputException(Outcome.UNADDRESSABLE.problem());
    }
    try (ServerPool pool = new ServerPool(servers, settings)) {
      Collection<List<Copy>> answers = pool.askEach(connection -> ask(key, connection)).values();
      return new Result(answers.stream().flatMap(List::stream).toList(), pool.unreachable());
    }
  }

  private static List<Copy> ask(Key key, Connection connection) {
    List<Copy> copies = new ArrayList<>();
    long askedAt = System.currentTimeMillis();
    connection.inspect(
        key, Item.Handler.ofHits(item -> copies.add(copy(connection.server(), item, askedAt))));
    connection.await();
    return copies;
  }

  private static Copy copy(Server server, Item item, long askedAt) {
    Deadline deadline = item.deadline();
    long ttl = deadline.isNever() ? -1 : (deadline.epochMillis() - askedAt) / 1000;
    return new Copy(
        server, ttl, deadline, item.size(), Integer.toUnsignedLong(item.flags()), item.cas());
  }
}
