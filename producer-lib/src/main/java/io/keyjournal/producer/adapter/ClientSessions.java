package io.keyjournal.producer.adapter;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Server;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.command.Command;
import net.rubyeye.xmemcached.impl.ReconnectRequest;
import net.rubyeye.xmemcached.networking.MemcachedSession;
import net.rubyeye.xmemcached.utils.InetSocketAddressWrapper;

/**
 * A client's connections, and the servers that Xmemcached has dropped from its pool. Thread-safe.
 */
final class ClientSessions {
  static final String CLOSED = "Session has been closed";

  private static final String SERVER = "io.keyjournal.server";

  /** Xmemcached's own count, which its reads keep too. */
  private static final String TIMEOUTS_IN_A_ROW = "ContinuousTimeouts";

  private final MemcachedClient client;
  private final Map<String, Session> connections = new HashMap<>();
  private final Set<String> awaited = new HashSet<>();

  ClientSessions(MemcachedClient client) {
    this.client = client;
    for (ReconnectRequest retry : client.getReconnectRequestQueue()) {
      InetSocketAddressWrapper server = retry.getInetSocketAddressWrapper();
      if (server.getResolvedMainNodeSocketAddress() == null) {
        awaited.add(serverAt(server.getResolvedSocketAddress()));
      }
    }
  }

  /**
   * Takes the client's connections whenever they change; returns those to servers that are back.
   */
  synchronized List<Session> update(Collection<Session> sessions) {
    List<Session> returned = new ArrayList<>();
    for (Session session : sessions) {
      String server = serverOf(session);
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
  synchronized List<String> absent() {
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
  synchronized List<Session> present() {
    return connections.values().stream().filter(session -> !session.isClosed()).toList();
  }

  /** The server at the other end, as events spell it. */
  static String serverOf(Session session) {
    if (session.getAttribute(SERVER) instanceof String known) {
      return known;
    }
    String name = serverAt(session.getRemoteSocketAddress());
    session.setAttribute(SERVER, name);
    return name;
  }

  private static String serverAt(InetSocketAddress remote) {
    // A name outlasts an address, but Xmemcached also turns 127.0.0.1 into "localhost".
    boolean loopback = !remote.isUnresolved() && remote.getAddress().isLoopbackAddress();
    String host = loopback ? remote.getAddress().getHostAddress() : remote.getHostString();
    return new Server(host, remote.getPort()).name();
  }

  /** Waits for a command as Xmemcached does. */
  void await(Command command, Session session, long millis)
      throws InterruptedException, TimeoutException {
    if (!command.getLatch().await(millis, TimeUnit.MILLISECONDS)) {
      throw timedOut(command, session, millis);
    }
    answered(session);
  }

  static void answered(Session session) {
    if (session.getAttribute(TIMEOUTS_IN_A_ROW) instanceof AtomicInteger count && count.get() > 0) {
      count.set(0);
    }
  }

  /** Gives up on a command, and closes a connection that only ever times out. */
  TimeoutException timedOut(Command command, Session session, long millis) {
    command.cancel();
    session.setAttributeIfAbsent(TIMEOUTS_IN_A_ROW, new AtomicInteger());
    if (session.getAttribute(TIMEOUTS_IN_A_ROW) instanceof AtomicInteger count
        && count.incrementAndGet() > client.getTimeoutExceptionThreshold()) {
      session.close();
    }
    return new TimeoutException(
        "Timed out(%d milliseconds) waiting for operation while connected to %s"
            .formatted(millis, session));
  }
}
