package io.keyjournal.server.routes;

import static java.util.Objects.requireNonNullElse;

import io.keyjournal.api.AppEvent;
import io.keyjournal.api.AppEvent.Accepted;
import io.keyjournal.api.BumpResult;
import io.keyjournal.api.Route;
import io.keyjournal.config.Config;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.NamespaceVersion;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.http.IncomingRequest;
import io.keyjournal.http.ProblemException;
import io.keyjournal.http.Query;
import io.keyjournal.http.WebServer;
import io.keyjournal.index.purge.NamespaceBump;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.server.jobs.AuditLog;
import io.keyjournal.sink.lookup.Locate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes that need no role: they go straight to the journal or to the servers. */
public final class PoolRoutes {
  static final int MAX_EVENTS = 10_000;
  private static final int MAX_SOURCE_LENGTH = 100;

  private final Journal journal;
  private final Config config;
  private final Publisher logins;

  /** Posts that name a guarded key go through {@code logins}, so that they wait behind no batch. */
  public PoolRoutes(Config config, Journal journal, Publisher logins) {
    this.logins = logins;
    this.journal = journal;
    this.config = config;
  }

  public void addTo(WebServer web) {
    web.json(Route.EVENTS, this::publish);
    if (config.guard().isOn()) {
      web.countAsLogins(this::namesGuardedKey);
    }
    web.json(Route.NAMESPACE_BUMP, this::bump);
    web.json(
        Route.LOCATE,
        call -> Locate.run(call.query().key(), config.requireServers(), config.memcached()));
  }

  private boolean namesGuardedKey(IncomingRequest call) {
    try {
      return Stream.of(call.body(AppEvent[].class))
          .anyMatch(event -> event != null && config.guard().keys().matches(event.toKey()));
    } catch (BadInputException explainedLater) {
      return false;
    }
  }

  private BumpResult bump(IncomingRequest call) {
    String name = call.query().required("name", text -> text);
    Query.parse("name", () -> NamespaceVersion.keyOf(name));
    String keyPrefix = call.query().one("keyPrefix", text -> text).orElse("");
    AuditLog.asked("a namespace bump", call.who());
    return NamespaceBump.run(
        config.requireServers(), config.memcached(), Optional.of(journal), name, keyPrefix);
  }

  /**
   * Journals what apps without the library report. Every event is checked before the first is sent,
   * so a refused batch leaves no trace.
   */
  private Accepted publish(IncomingRequest call) {
    AppEvent[] events = call.body(AppEvent[].class);
    if (events.length > MAX_EVENTS) {
      throw new ProblemException(413, "a batch may have at most " + MAX_EVENTS + " events");
    }
    String source = requireNonNullElse(call.caller().name(), "http");
    long now = System.currentTimeMillis();
    List<Command> commands = new ArrayList<>(events.length);
    for (AppEvent event : events) {
      try {
        commands.add(command(event, source, now));
      } catch (BadInputException e) {
        throw new BadInputException("event [" + commands.size() + "]: " + e.getMessage(), e);
      }
    }
    boolean isLogin =
        call.isSmall()
            && commands.stream().anyMatch(each -> config.guard().keys().matches(each.key()));
    Publisher.Batch batch = (isLogin ? logins : journal.publisher()).batch();
    commands.forEach(batch::add);
    batch.await();
    return new Accepted(commands.size());
  }

  private Command command(@Nullable AppEvent event, String caller, long now) {
    if (event == null || event.op() == null) {
      throw new BadInputException("'op' is required");
    }

    String source = requireNonNullElse(event.source(), caller);
    if (source.isEmpty() || source.length() > MAX_SOURCE_LENGTH) {
      throw new BadInputException("'source' has 1 to " + MAX_SOURCE_LENGTH + " characters");
    }
    if (event.size() != null && event.size() < 0) {
      throw new BadInputException("'size' cannot be negative");
    }
    Key key = event.toKey();
    String server = server(event.server());
    if (event.op() == AppEvent.Op.TOUCH && event.ttl() == null) {
      throw new BadInputException("'ttl' is required for a touch");
    }
    Deadline deadline = Deadline.ofTtl(requireNonNullElse(event.ttl(), 0), now);
    int size = requireNonNullElse(event.size(), KeyEvent.UNKNOWN_SIZE);
    return switch (event.op()) {
      case SET -> Command.set(key, server, deadline, size, now, source);
      case UPDATE ->
          new Command.Update(key, server, deadline, size, true, Command.UNANNOUNCED, now, source);
      case TOUCH -> Command.touch(key, server, deadline, now, source);
      case DELETE -> Command.delete(key, server, now, source);
    };
  }

  private String server(@Nullable String spelling) {
    if (spelling != null) {
      return Server.parse(spelling).name();
    }
    if (config.servers().size() > 1) {
      throw new BadInputException("'server' is required, since the pool has several");
    }
    return config.servers().get(0).name();
  }
}
