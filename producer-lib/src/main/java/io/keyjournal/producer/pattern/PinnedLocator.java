package io.keyjournal.producer.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerList;
import io.keyjournal.core.operation.BadInputException;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import org.jspecify.annotations.Nullable;

/**
 * Sends chosen prefixes to servers of their own, and every other key to the remaining servers, so
 * that a group can be flushed alone. The longest matching prefix wins. A group whose servers are
 * all down fails its calls, and never spills onto the others.
 */
public final class PinnedLocator implements MemcachedSessionLocator {

  /** The prefix also in the form that a client with key sanitising gives it. */
  private record Group(
      String prefix, String sanitised, List<Server> servers, MemcachedSessionLocator locator) {

    /** By name, which outlasts an address, or else by address. */
    boolean owns(Session session) {
      InetSocketAddress remote = session.getRemoteSocketAddress();
      return servers.contains(new Server(remote.getHostString(), remote.getPort()))
          || servers.stream().anyMatch(server -> server.resolve().equals(remote));
    }
  }

  private final List<Group> groups = new ArrayList<>();
  private final MemcachedSessionLocator rest;

  /**
   * Makes a locator to give to the client's builder.
   *
   * @param usual makes the locator within each group and for the rest, such as {@code
   *     KetamaMemcachedSessionLocator::new}
   * @param serversByPrefix for each prefix of the wire key, a list of some of the client's servers
   */
  public PinnedLocator(
      Supplier<? extends MemcachedSessionLocator> usual, Map<String, String> serversByPrefix) {
    rest = usual.get();
    serversByPrefix.forEach(
        (prefix, servers) -> {
          if (prefix.isEmpty()) {
            throw new BadInputException("a pinned prefix cannot be empty");
          }
          String sanitised = URLEncoder.encode(prefix, UTF_8);
          groups.add(new Group(prefix, sanitised, ServerList.parse(servers), usual.get()));
        });
    groups.sort(Comparator.comparingInt((Group group) -> group.prefix.length()).reversed());
  }

  @Override
  public @Nullable Session getSessionByKey(String key) {
    for (Group group : groups) {
      if (key.startsWith(group.prefix) || key.startsWith(group.sanitised)) {
        return group.locator.getSessionByKey(key);
      }
    }
    return rest.getSessionByKey(key);
  }

  @Override
  public void updateSessions(Collection<Session> sessions) {
    List<Session> unpinned = new ArrayList<>(sessions);
    for (Group group : groups) {
      List<Session> own = sessions.stream().filter(group::owns).toList();
      group.locator.updateSessions(own);
      unpinned.removeAll(own);
    }
    rest.updateSessions(unpinned);
  }

  @Override
  public void setFailureMode(boolean failureMode) {
    groups.forEach(group -> group.locator.setFailureMode(failureMode));
    rest.setFailureMode(failureMode);
  }
}
