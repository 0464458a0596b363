package io.keyjournal.server.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.code.yanf4j.core.Session;
import io.keyjournal.core.Key;
import io.keyjournal.core.Printable;
import io.keyjournal.core.Server;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.sink.restore.Placement;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.rubyeye.xmemcached.HashAlgorithm;
import net.rubyeye.xmemcached.MemcachedSessionLocator;
import net.rubyeye.xmemcached.impl.ArrayMemcachedSessionLocator;
import net.rubyeye.xmemcached.impl.KetamaMemcachedSessionLocator;
import net.rubyeye.xmemcached.impl.LibmemcachedMemcachedSessionLocator;
import net.rubyeye.xmemcached.impl.PHPMemcacheSessionLocator;
import net.rubyeye.xmemcached.networking.MemcachedSession;
import net.rubyeye.xmemcached.utils.InetSocketAddressWrapper;

/** Places keys as an Xmemcached client with a named locator would, on servers of equal weight. */
public final class Locators {
  public static final String NAMES =
      "array, array-crc32, array-one-at-a-time, ketama, ketama-nginx, ketama-gwhalin,"
          + " libmemcached, php";

  private record Located(
      List<Server> servers, MemcachedSessionLocator locator, Map<Session, Server> bySession)
      implements Placement {
    @Override
    public Server locate(Key key) {
      return requireNonNull(bySession.get(locator.getSessionByKey(new String(key.bytes(), UTF_8))));
    }
  }

  private Locators() {}

  static Placement placement(String name, List<Server> servers) {
    MemcachedSessionLocator locator = locator(name);
    Map<Session, Server> bySession = new HashMap<>();
    List<Session> sessions = servers.stream().map(Locators::standIn).toList();
    for (int i = 0; i < servers.size(); i++) {
      bySession.put(sessions.get(i), servers.get(i));
    }
    locator.updateSessions(sessions);
    return new Located(servers, locator, bySession);
  }

  static MemcachedSessionLocator locator(String name) {
    return switch (name) {
      case "array" -> new ArrayMemcachedSessionLocator();
      case "array-crc32" -> new ArrayMemcachedSessionLocator(HashAlgorithm.CRC32_HASH);
      case "array-one-at-a-time" -> new ArrayMemcachedSessionLocator(HashAlgorithm.ONE_AT_A_TIME);
      case "ketama" -> new KetamaMemcachedSessionLocator();
      case "ketama-nginx" -> new KetamaMemcachedSessionLocator(true);
      case "ketama-gwhalin" ->
          new KetamaMemcachedSessionLocator(HashAlgorithm.KETAMA_HASH, false, true);
      case "libmemcached" -> new LibmemcachedMemcachedSessionLocator();
      case "php" -> new PHPMemcacheSessionLocator();

      default ->
          throw new BadInputException(
              "'" + Printable.of(name) + "' is not a locator; there are " + NAMES);
    };
  }

  /** A locator asks a session only who it is, so no connection is needed. */
  private static Session standIn(Server server) {
    if (!(server.resolve() instanceof InetSocketAddress address) || address.isUnresolved()) {
      throw new BadInputException("a locator needs the address of " + server + ", which has none");
    }
    InetSocketAddressWrapper wrapper = new InetSocketAddressWrapper(address, 0, 1, null);
    wrapper.setRemoteAddressStr(address.toString());
    return (Session)
        Proxy.newProxyInstance(
            Locators.class.getClassLoader(),
            new Class<?>[] {Session.class, MemcachedSession.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getRemoteSocketAddress" -> address;
                  case "getInetSocketAddressWrapper" -> wrapper;
                  case "getWeight" -> 1;
                  case "isClosed" -> false;
                  case "hashCode" -> System.identityHashCode(proxy);
                  case "equals" -> proxy == arguments[0];
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }
}
