package io.keyjournal.core;

import io.keyjournal.core.operation.BadInputException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A memcached server, known by its spelling rather than its address, since addresses change.
 *
 * @param host a host name, an IP address without brackets, or the path of a Unix socket
 * @param port 0 for a Unix socket
 */
public record Server(String host, int port) implements Comparable<Server> {
  public static final int DEFAULT_PORT = 11211;

  private static final Pattern HOST_AND_PORT =
      Pattern.compile(
          "(?:(\\w[\\w.-]{0,252})|\\[(\\p{XDigit}{0,4}:[\\p{XDigit}:.]{1,44}(?:%[\\w.-]+)?)])"
              + "(?::(\\d{1,5}))?");
  private static final Pattern SOCKET = Pattern.compile("(?:unix:(?://)?)?(/\\P{Cntrl}+)");

  /** Reads {@code host}, {@code host:port}, {@code [::1]:port} or a socket's absolute path. */
  public static Server parse(String entry) {
    Matcher socket = SOCKET.matcher(entry);
    if (socket.matches()) {
      return new Server(socket.group(1), 0);
    }
    Matcher address = HOST_AND_PORT.matcher(entry);
    if (!address.matches()) {
      throw refusal(entry, "write HOST, HOST:PORT, [IPV6]:PORT or /PATH/OF/SOCKET");
    }
    String host = address.group(1) == null ? address.group(2) : address.group(1);
    if (host.chars().allMatch(Character::isDigit)) {
      throw refusal(entry, "a port needs its host, as in 127.0.0.1:" + host);
    }
    int port = address.group(3) == null ? DEFAULT_PORT : Integer.parseInt(address.group(3));
    if (port < 1 || port > 65_535) {
      throw refusal(entry, "a port is between 1 and 65535");
    }
    return new Server(host, port);
  }

  private static BadInputException refusal(String entry, String advice) {
    return new BadInputException("'" + entry + "' is not a server: " + advice);
  }

  public boolean isUnixSocket() {
    return port == 0;
  }

  /** The name that events, snapshots and the API use. {@link #parse} reads it back. */
  public String name() {
    if (isUnixSocket()) {
      return host;
    }
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** Looks the address up anew. The result is unresolved if the host is unknown. */
  public SocketAddress resolve() {
    return isUnixSocket() ? UnixDomainSocketAddress.of(host) : new InetSocketAddress(host, port);
  }

  @Override
  public int compareTo(Server other) {
    return name().compareTo(other.name());
  }

  @Override
  public String toString() {
    return name();
  }
}
