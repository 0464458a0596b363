package io.keyjournal.producer.send;

import com.google.code.yanf4j.core.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.impl.ReconnectRequest;
import net.rubyeye.xmemcached.networking.MemcachedSession;
import net.rubyeye.xmemcached.utils.InetSocketAddressWrapper;

/** A client's servers, including those that Xmemcached has dropped from the pool. Thread-safe. */
public final class Roster {
  private final Map<String, Session> connections = new HashMap<>();
  private final Set<String> awaited = new HashSet<>();

  public Roster(MemcachedClient client) {
    for (ReconnectRequest retry : client.getReconnectRequestQueue()) {
      InetSocketAddressWrapper server = retry.getInetSocketAddressWrapper();
      if (server.getResolvedMainNodeSocketAddress() == null) {
        awaited.add(Sessions.serverAt(server.getResolvedSocketAddress()));
      }
    }
  }

  /**
   * Takes the client's connections whenever they change; returns those to servers that are back.
   */
  public synchronized List<Session> update(Collection<Session> sessions) {
    List<Session> returned = new ArrayList<>();
    for (Session session : sessions) {
      String server = Sessions.serverOf(session);
      Session earlier = connections.get(server);
      if (earlier == null || earlier.isClosed()) {
        connections.put(server, session);
        awaited.remove(server);
        if (!session.isClosed()) {
          returned.add(session);
        }
      }
    }
    Map.copyOf(connections)
        .forEach(
            (server, session) -> {
              if (session.isClosed() && !sessions.contains(session)) {
                connections.remove(server);
                // Not so for a server that the app has removed on purpose.
                if (((MemcachedSession) session).isAllowReconnect()) {
                  awaited.add(server);
                }
              }
            });
    return returned;
  }

  /** The servers that the client has lost, or has yet to reach. */
  public synchronized List<String> absent() {
    List<String> absent = new ArrayList<>(awaited);
    connections.forEach(
        (server, session) -> {
          if (session.isClosed()) {
            absent.add(server);
          }
        });
    return absent;
  }

  /** A connection to each of the other servers. */
  public synchronized List<Session> present() {
    return connections.values().stream().filter(session -> !session.isClosed()).toList();
  }
}
