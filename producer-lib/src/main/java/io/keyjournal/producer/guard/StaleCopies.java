package io.keyjournal.producer.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.producer.send.Roster;
import io.keyjournal.producer.send.Sessions;
import java.time.Duration;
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
  private final Roster roster;
  private final Map<StaleCopy, Long> notedAt = new LinkedHashMap<>();

  public StaleCopies(CommandFactory protocol, Roster roster) {
    this.roster = roster;
    this.protocol = protocol;
  }

  /** Any server that is away may hold the key, since the locator no longer says whose it is. */
  void noteOnAbsentServers(String key) {
    roster.absent().forEach(server -> note(server, key));
  }

  /**
   * While a server is away, a locator may move keys between the healthy ones too, and will move
   * them back. So before a key changes on one of those, it is deleted from the others.
   */
  void removeFromOtherServers(String key, String owner) {
    if (roster.absent().isEmpty()) {
      return;
    }
    for (Session session : roster.present()) {
      String server = Sessions.serverOf(session);
      if (!server.equals(owner)) {
        note(server, key);
        session.write(delete(new StaleCopy(server, key)));
      }
    }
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

  /** Call it when a server is back, before the client's locator has the connection. */
  public void removeFrom(Session session) {
    dueOn(Sessions.serverOf(session)).forEach(copy -> session.write(delete(copy)));
  }

  private synchronized List<StaleCopy> dueOn(String server) {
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
