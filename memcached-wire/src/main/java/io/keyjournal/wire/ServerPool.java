package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.Progress;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Parallel;
import io.keyjournal.core.thread.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Some servers, with a connection to each that is opened at first use. Each connection is for one
 * thread at a time: a thread that works beside others on the same servers takes a {@link #fork}.
 *
 * <p>An operation gives up a server that fails, goes on with the rest, and reports it as {@link
 * #unreachable}. A follower never gives up: it calls {@link #connection}, which redials.
 */
public final class ServerPool implements AutoCloseable {
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(200);

  private final Map<Server, Dialer> dialers = new LinkedHashMap<>();
  private final ConnectionSettings settings;
  private final RateLimit rate;
  private final Map<Server, ServerStats> probed;
  private final Map<Server, Unreachable> givenUp;

  public ServerPool(Collection<Server> servers, ConnectionSettings settings) {
    this(servers, settings, RateLimit.NONE, new LinkedHashMap<>(), new ConcurrentHashMap<>());
  }

  private ServerPool(
      Collection<Server> servers,
      ConnectionSettings settings,
      RateLimit rate,
      Map<Server, ServerStats> probed,
      Map<Server, Unreachable> givenUp) {
    servers.forEach(server -> dialers.put(server, new Dialer(server)));
    this.settings = settings;
    this.rate = rate;
    this.probed = probed;
    this.givenUp = givenUp;
  }

  /**
   * Asks every server for its stats, and from then on accepts only that run of it.
   *
   * @throws UnavailableException if no server answers
   */
  public static ServerPool probe(Collection<Server> servers, ConnectionSettings settings) {
    ServerPool pool = new ServerPool(servers, settings);
    pool.probed.putAll(pool.askEach(Connection::opened));
    if (pool.probed.isEmpty()) {
      throw noneLeft(pool.unreachable());
    }
    DuplicateServers.refuse(pool.probed, settings);
    return pool;
  }

  /** The failure of an operation that lost all its servers. */
  public static UnavailableException noneLeft(List<Unreachable> servers) {
    String others =
        servers.size() > 1 ? " (the other " + (servers.size() - 1) + " failed too)" : "";
    return new UnavailableException(servers.get(0).reason() + others);
  }

  /** The servers that answered the {@link #probe}, in order, with their stats at the time. */
  public Map<Server, ServerStats> answered() {
    return Collections.unmodifiableMap(probed);
  }

  /** Throws if these stats come from a later run than the one that was probed. */
  public void requireSameRun(Server server, ServerStats later) {
    ServerStats earlier = probed.get(server);
    if (earlier != null && !earlier.run().equals(later.run())) {
      throw new UnavailableException("memcached at " + server + " restarted meanwhile");
    }
  }

  /** The same pool, with connections of its own. A server that one gives up, all give up. */
  public ServerPool fork() {
    return fork(rate);
  }

  /** A fork whose connections, and those of its own forks, share a rate. */
  public ServerPool fork(RateLimit limit) {
    return new ServerPool(dialers.keySet(), settings, limit, probed, givenUp);
  }

  public List<Server> servers() {
    return List.copyOf(dialers.keySet());
  }

  /** See {@link Crawl#start}. */
  public Crawl crawl(Server server, Progress progress) {
    return Crawl.start(server, settings, progress);
  }

  /** See {@link Crawl#refusal}. */
  public Optional<String> crawlRefusal(Server server) {
    return Crawl.refusal(server, settings);
  }

  /** A new connection, which the caller closes. */
  public Connection open(Server server) {
    Connection connection = Connection.open(server, settings).limit(rate);
    try {
      requireSameRun(server, connection.opened());
      return connection;
    } catch (UnavailableException e) {
      connection.close();
      throw e;
    }
  }

  /**
   * The open connection, which may be to a later run than the last one was. A follower must not pay
   * a dead server's timeout on every batch, so once an attempt to connect has failed, further ones
   * run in the background.
   *
   * @throws UnavailableException at once, while the server is known to be down
   */
  public Connection connection(Server server) {
    return dialer(server).connection();
  }

  private Dialer dialer(Server server) {
    return Objects.requireNonNull(dialers.get(server), "the server is not in this pool");
  }

  /** Runs work unless the server was given up, and gives it up if the work finds it unavailable. */
  public void attempt(Server server, Runnable work) {
    try {
      if (isReachable(server)) {
        work.run();
      }
    } catch (UnavailableException e) {
      giveUp(server, e);
    }
  }

  public void giveUp(Server server, UnavailableException cause) {
    givenUp.putIfAbsent(server, new Unreachable(server, Causes.describe(cause)));
  }

  /** Attempts requests, and waits for their handlers, which must not call Kafka. */
  public void use(Server server, Consumer<Connection> requests) {
    queue(server, requests.andThen(Connection::await));
  }

  /** The server's present stats, unless it has been given up or is now. */
  public Optional<ServerStats> stats(Server server) {
    List<ServerStats> answer = new ArrayList<>();
    use(server, connection -> answer.add(connection.stats()));
    return answer.stream().findFirst();
  }

  /** Attempts requests, which are answered at the latest in {@link #await}. */
  public void queue(Server server, Consumer<Connection> requests) {
    attempt(server, () -> requests.accept(connection(server)));
  }

  /** Returns once every request has been answered, or its server given up. */
  public void await() {
    dialers.forEach((server, dialer) -> attempt(server, dialer::await));
  }

  /** Attempts a task for all the servers at once, and returns the results that came, in order. */
  public <T> Map<Server, T> onEach(Function<Server, T> task) {
    Map<Server, T> results = new ConcurrentHashMap<>();
    Parallel.forEach(
        dialers.keySet(), server -> attempt(server, () -> results.put(server, task.apply(server))));
    Map<Server, T> ordered = new LinkedHashMap<>();
    dialers.keySet().stream()
        .filter(results::containsKey)
        .forEach(server -> ordered.put(server, results.get(server)));
    return ordered;
  }

  /** As {@link #onEach}, over connections that end with the question. */
  public <T> Map<Server, T> askEach(Function<Connection, T> question) {
    return onEach(
        server -> {
          try (Connection connection = open(server)) {
            return question.apply(connection);
          }
        });
  }

  /** False once the server has been given up. */
  public boolean isReachable(Server server) {
    return givenUp.isEmpty() || !givenUp.containsKey(server);
  }

  /** The servers that have been given up, in order. */
  public List<Unreachable> unreachable() {
    return dialers.keySet().stream().map(givenUp::get).filter(Objects::nonNull).toList();
  }

  /** Abandons whatever is still queued: call {@link #await} first. */
  @Override
  public void close() {
    dialers.values().forEach(Dialer::close);
  }

  private final class Dialer {
    private final Server server;
    private @Nullable Connection connection;
    private @Nullable RuntimeException failure;
    private boolean dialing;
    private long failedAt;
    private boolean closed;

    Dialer(Server server) {
      this.server = server;
    }

    synchronized Connection connection() {
      if (connection != null && connection.isOpen()) {
        return connection;
      }
      if (failure == null) {
        try {
          connection = open(server);
          return connection;
        } catch (UnavailableException e) {
          failed(e);
          throw e;
        }
      }
      if (!dialing && System.nanoTime() - failedAt > REDIAL_PAUSE.toNanos()) {
        dialing = true;
        Threads.start("redial " + server, this::redial);
      }
      throw failure;
    }

    private void redial() {
      try {
        connected(open(server));
      } catch (RuntimeException e) {
        failed(e);
      }
    }

    private synchronized void connected(Connection opened) {
      dialing = false;
      failure = null;
      connection = opened;
      if (closed) {
        opened.close();
      }
    }

    private synchronized void failed(RuntimeException cause) {
      dialing = false;
      failure = cause;
      failedAt = System.nanoTime();
    }

    synchronized void await() {
      if (connection != null) {
        connection.await();
      }
    }

    synchronized void close() {
      closed = true;
      if (connection != null) {
        connection.close();
      }
    }
  }
}
