package io.keyjournal.server.routes;

import static java.util.Objects.requireNonNullElse;

import io.keyjournal.api.Accepted;
import io.keyjournal.api.AppEvent;
import io.keyjournal.api.Route;
import io.keyjournal.core.Deadline;
import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.Publisher;
import io.keyjournal.schemas.Command;
import io.keyjournal.schemas.KeyEvent;
import io.keyjournal.server.http.Call;
import io.keyjournal.server.http.Refusal;
import io.keyjournal.server.http.Router;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Journals what apps without the library report. */
public final class EventRoutes {
  static final int MAX_EVENTS = 10_000;
  private static final int MAX_SOURCE_LENGTH = 100;

  private final Journal journal;
  private final List<Server> servers;

  public EventRoutes(Journal journal, List<Server> servers) {
    this.journal = journal;
    this.servers = servers;
  }

  public void addTo(Router router) {
    router.json(Route.EVENTS, this::publish);
  }

  /** Every event is checked before the first is sent, so a refused batch leaves no trace. */
  private Accepted publish(Call call) {
    AppEvent[] events = call.body(AppEvent[].class);
    if (events.length > MAX_EVENTS) {
      throw new Refusal(413, "a batch may have at most " + MAX_EVENTS + " events");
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
    Publisher.Batch batch = journal.publisher().batch();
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
    if (servers.size() > 1) {
      throw new BadInputException("'server' is required, since the pool has several");
    }
    return servers.get(0).name();
  }
}
