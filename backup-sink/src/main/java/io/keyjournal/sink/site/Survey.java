package io.keyjournal.sink.site;

import io.keyjournal.core.Server;
import io.keyjournal.core.Unreachable;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.wire.Connection;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.EachServer;
import io.keyjournal.wire.ServerStats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which servers answer, and what they say of themselves. */
public record Survey(Map<Server, ServerStats> answered, List<Unreachable> unreachable) {
  /** Throws {@link UnavailableException} if no server answers. */
  public static Survey of(List<Server> servers, ConnectionSettings settings) {
    EachServer<Map.Entry<Server, ServerStats>> asked =
        EachServer.run(
            servers,
            server -> {
              try (Connection connection = Connection.open(server, settings)) {
                return Map.entry(server, connection.opened());
              }
            });
    Map<Server, ServerStats> answered = new LinkedHashMap<>();
    asked.results().forEach(answer -> answered.put(answer.getKey(), answer.getValue()));
    if (answered.isEmpty()) {
      throw noneLeft(asked.unreachable());
    }
    return new Survey(answered, asked.unreachable());
  }

  /** The failure of an operation that lost all its servers. */
  public static UnavailableException noneLeft(List<Unreachable> servers) {
    String others =
        servers.size() > 1 ? " (the other " + (servers.size() - 1) + " failed too)" : "";
    return new UnavailableException(servers.get(0).reason() + others);
  }

  /** Throws unless a later answer of a server comes from the run that was surveyed. */
  public void requireSameRun(Server server, ServerStats later) {
    ServerStats earlier = answered.get(server);
    if (earlier == null || !earlier.run().equals(later.run())) {
      throw new UnavailableException("memcached at " + server + " restarted meanwhile");
    }
  }
}
