package io.keyjournal.core;

import io.keyjournal.core.operation.BadInputException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A pool's servers, and which of them an event means: apps spell a server their own way, so it is
 * matched by name, then by alias, then by address. Thread-safe.
 */
public final class ServerDirectory {
  private static final long REFRESH_MILLIS = 10_000;
  private static final int MAX_REMEMBERED = 50_000;

  private record Answer(Optional<Server> server, long staleAt) {}

  private final List<Server> servers;
  private final Map<Server, Server> aliases;
  private final Function<Server, List<InetSocketAddress>> resolver;
  private final InstantSource clock;
  private final Map<String, Answer> answers = new ConcurrentHashMap<>();

  public ServerDirectory(List<Server> servers) {
    this(servers, Map.of());
  }

  /** Each alias is another spelling, mapped to the server of the list that it stands for. */
  public ServerDirectory(List<Server> servers, Map<Server, Server> aliases) {
    this(servers, aliases, ServerDirectory::addresses, InstantSource.system());
  }

  ServerDirectory(
      List<Server> servers,
      Map<Server, Server> aliases,
      Function<Server, List<InetSocketAddress>> resolver,
      InstantSource clock) {
    this.servers = List.copyOf(servers);
    this.aliases = Map.copyOf(aliases);
    this.resolver = resolver;
    this.clock = clock;
    aliases.forEach(
        (alias, server) -> {
          if (!servers.contains(server)) {
            throw new BadInputException(
                "the alias " + alias + " stands for " + server + ", which is not a listed server");
          }
        });
  }

  /** Some of a pool's servers, with those of the pool's aliases that stand for them. */
  public static ServerDirectory among(Collection<Server> servers, Map<Server, Server> aliases) {
    Map<Server, Server> theirs = new HashMap<>(aliases);
    theirs.values().retainAll(servers);
    return new ServerDirectory(List.copyOf(servers), theirs);
  }

  public List<Server> servers() {
    return servers;
  }

  public Map<Server, Server> aliases() {
    return aliases;
  }

  /** The server that a spelling means; empty if it is none of ours. */
  public Optional<Server> find(String spelling) {
    Answer known = answers.get(spelling);
    if (known == null || (known.staleAt != Long.MAX_VALUE && known.staleAt <= clock.millis())) {
      known = lookUp(spelling, known == null ? Optional.empty() : known.server);
      if (answers.size() >= MAX_REMEMBERED) {
        answers.clear();
      }
      answers.put(spelling, known);
    }
    return known.server;
  }

  private Answer lookUp(String spelling, Optional<Server> earlier) {
    Server spelled;
    try {
      spelled = Server.parse(spelling);
    } catch (BadInputException notAServer) {
      return new Answer(Optional.empty(), Long.MAX_VALUE);
    }
    Server named = servers.contains(spelled) ? spelled : aliases.get(spelled);
    if (named != null) {
      return new Answer(Optional.of(named), Long.MAX_VALUE);
    }
    List<InetSocketAddress> addresses = resolver.apply(spelled);
    // Late events name the address that a server had, so it stays its own until another takes it.
    return new Answer(
        servers.stream()
            .filter(server -> !Collections.disjoint(addresses, resolver.apply(server)))
            .findFirst()
            .or(() -> earlier),
        clock.millis() + REFRESH_MILLIS);
  }

  private static List<InetSocketAddress> addresses(Server server) {
    if (server.isUnixSocket()) {
      return List.of();
    }
    try {
      return Arrays.stream(InetAddress.getAllByName(server.host()))
          .map(address -> new InetSocketAddress(address, server.port()))
          .toList();
    } catch (UnknownHostException e) {
      return List.of();
    }
  }
}
