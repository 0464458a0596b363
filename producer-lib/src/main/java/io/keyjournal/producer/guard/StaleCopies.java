package io.keyjournal.producer.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.producer.send.Sessions;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import net.rubyeye.xmemcached.CommandFactory;
import net.rubyeye.xmemcached.command.Command;

/**
 * The guarded keys that this client ended or overwrote while a server was out of its reach. That
 * server may come back with the old values, so they are deleted before it is used again. The vault
 * removes them too, for every app, but a moment later. Thread-safe.
 */
public final class StaleCopies {
  private static final int MAX_REMEMBERED = 100_000;

  /** By then a client reconnects so seldom that the vault is first. */
  private static final Duration MAX_AGE = Duration.ofMinutes(10);

  private record StaleCopy(String server, String key) {}

  private final CommandFactory protocol;
  private final Map<String, Session> connections = new HashMap<>();
  private final Map<StaleCopy, Long> notedAt = new LinkedHashMap<>();

  public StaleCopies(CommandFactory protocol) {
    this.protocol = protocol;
  }

  /** Any server that is away may hold the key, since the locator no longer says whose it is. */
  synchronized void noteOnAbsentServers(String key) {
    connections.forEach(
        (server, session) -> {
          if (session.isClosed()) {
            note(server, key);
          }
        });
  }

  synchronized void note(String server, String key) {
    notedAt.putIfAbsent(new StaleCopy(server, key), System.nanoTime());
    forgetOldest();
  }

  synchronized void forget(String server, String key) {
    notedAt.remove(new StaleCopy(server, key));
  }

  private void forgetOldest() {
    Iterator<Long> times = notedAt.values().iterator();
    while (times.hasNext() && isTooMuch(times.next())) {
      times.remove();
    }
  }

  private boolean isTooMuch(long oldest) {
    return notedAt.size() > MAX_REMEMBERED || System.nanoTime() - oldest > MAX_AGE.toNanos();
  }

  /** Call it with the client's connections whenever they change, before its locator has them. */
  public void beforeUsing(Collection<Session> sessions) {
    for (Session session : sessions) {
      if (!session.isClosed()) {
        dueOn(session).forEach(copy -> session.write(delete(copy)));
      }
    }
  }

  private synchronized List<StaleCopy> dueOn(Session session) {
    String server = Sessions.serverOf(session);
    Session earlier = connections.get(server);
    if (earlier != null && !earlier.isClosed()) {
      return List.of();
    }
    connections.put(server, session);
    forgetOldest();
    return notedAt.keySet().stream().filter(copy -> copy.server.equals(server)).toList();
  }

  /** A copy is forgotten only on a reply, as the new connection may not last either. */
  private Command delete(StaleCopy copy) {
    Command delete = protocol.createDeleteCommand(copy.key, copy.key.getBytes(UTF_8), 0, 0, false);
    delete.setLatch(
        new CountDownLatch(1) {
          @Override
          public void countDown() {
            if (delete.getException() == null) {
              forget(copy.server, copy.key);
            }
            super.countDown();
          }
        });
    return delete;
  }
}
