package io.keyjournal.faults.deployment;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.faults.model.KeyFamily;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import net.rubyeye.xmemcached.impl.AbstractMemcachedSessionLocator;
import net.rubyeye.xmemcached.networking.MemcachedSession;
import org.jspecify.annotations.Nullable;

/**
 * Sends each key to the server that it names. While that is out, the key goes to the other: by
 * rehashing, or in failure mode because that is its standby.
 */
final class HomeLocator extends AbstractMemcachedSessionLocator {
  private final List<InetSocketAddress> servers;
  private volatile List<Session> sessions = List.of();

  /** The addresses are in the order of {@link KeyFamily#SERVERS}. */
  HomeLocator(List<InetSocketAddress> servers) {
    this.servers = servers;
  }

  /** The connection to a key's own server. Once closed, it never opens again. */
  Optional<Session> homeOf(String key) {
    InetSocketAddress home = servers.get(KeyFamily.SERVERS.indexOf(KeyFamily.serverOf(key)));
    return sessions.stream()
        .filter(
            each ->
                ((MemcachedSession) each)
                    .getInetSocketAddressWrapper()
                    .getInetSocketAddress()
                    .equals(home))
        .min(Comparator.comparing(Session::isClosed));
  }

  @Override
  public @Nullable Session getSessionByKey(String key) {
    return homeOf(key).or(() -> sessions.stream().findAny()).orElse(null);
  }

  @Override
  public void updateSessions(Collection<Session> current) {
    sessions = List.copyOf(current);
  }
}
