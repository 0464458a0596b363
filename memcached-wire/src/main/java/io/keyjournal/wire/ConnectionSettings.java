package io.keyjournal.wire;

import io.keyjournal.core.operation.BadInputException;
import java.time.Duration;
import java.util.Optional;

/**
 * How to reach a pool's servers.
 *
 * @param connectTimeout how long a server may take to accept a connection
 * @param timeout how long a server may neither read nor answer
 */
public record ConnectionSettings(
    Duration connectTimeout, Duration timeout, Optional<Tls> tls, Optional<Login> login) {

  public static final ConnectionSettings DEFAULT =
      new ConnectionSettings(
          Duration.ofSeconds(5), Duration.ofSeconds(10), Optional.empty(), Optional.empty());

  public ConnectionSettings {
    if (connectTimeout.toMillis() < 1 || timeout.toMillis() < 1) {
      throw new BadInputException("a memcached timeout must be at least 1 ms");
    }
  }

  /** Sets both timeouts. */
  public ConnectionSettings withTimeout(Duration limit) {
    return new ConnectionSettings(limit, limit, tls, login);
  }

  public ConnectionSettings withTls(Tls tls) {
    return new ConnectionSettings(connectTimeout, timeout, Optional.of(tls), login);
  }
}
