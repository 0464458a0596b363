package io.keyjournal.sink.restore;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.sink.site.Survey;
import io.keyjournal.sink.store.SnapshotEntry;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.RateLimit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The servers that a restore writes to. One that fails is given up, and the rest go on.
 * Thread-safe.
 */
final class Targets {
  private static final int MAX_QUEUED_BYTES = 2 << 20;

  /** About what a request and its handler take, beside the key and the value. */
  private static final int REQUEST_BYTES = 200;

  private final Survey survey;
  private final ConnectionSettings settings;
  private final RateLimit rate;
  private final Map<Server, Unreachable> failed = new ConcurrentHashMap<>();

  Targets(Survey survey, ConnectionSettings settings, RateLimit rate) {
    this.survey = survey;
    this.settings = settings;
    this.rate = rate;
  }

  List<Unreachable> unreachable() {
    return Stream.concat(survey.unreachable().stream(), failed.values().stream()).toList();
  }

  /** How many items the servers have evicted since the restore began, whosever they were. */
  long evictions() {
    AtomicLong evictions = new AtomicLong();
    try (Connections connections = connect()) {
      survey
          .answered()
          .forEach(
              (server, before) ->
                  connections.use(
                      server,
                      to ->
                          evictions.addAndGet(
                              Math.max(0, to.opened().evictions() - before.evictions()))));
    }
    return evictions.get();
  }

  Connections connect() {
    return new Connections();
  }

  /** One thread's connections, each opened when it is first used. */
  final class Connections implements AutoCloseable {
    private final Map<Server, Connection> open = new HashMap<>();
    private long queuedBytes;

    /** Does nothing if the server has failed. */
    void use(Server server, Consumer<Connection> action) {
      if (!failed.isEmpty() && failed.containsKey(server)) {
        return;
      }
      try {
        action.accept(open.computeIfAbsent(server, this::open));
      } catch (UnavailableException e) {
        failed.putIfAbsent(server, new Unreachable(server, Causes.describe(e)));
      }
    }

    private Connection open(Server server) {
      Connection connection = Connection.open(server, settings).limit(rate);
      try {
        survey.requireSameRun(server, connection.opened());
        return connection;
      } catch (UnavailableException e) {
        connection.close();
        throw e;
      }
    }

    /** Each connection bounds only its own buffers, and a rehash has one for every target. */
    void queued(SnapshotEntry entry) {
      queuedBytes += REQUEST_BYTES + entry.keyLength() + entry.valueLength();
      if (queuedBytes > MAX_QUEUED_BYTES && open.size() > 1) {
        await();
      }
    }

    /** Returns once every request has been answered. */
    void await() {
      queuedBytes = 0;
      List.copyOf(open.keySet()).forEach(server -> use(server, Connection::await));
    }

    /** Awaits the answers even after a failure elsewhere, since what was added must be known. */
    @Override
    public void close() {
      try {
        await();
      } finally {
        open.values().forEach(Connection::close);
      }
    }
  }
}
