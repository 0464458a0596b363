package io.keyjournal.config;

import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.wire.ConnectionSettings;
import io.keyjournal.wire.Login;
import io.keyjournal.wire.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Reads how to connect to the pool's servers. */
final class MemcachedSettings {
  private MemcachedSettings() {}

  static ConnectionSettings read(Values values) {
    Duration timeout =
        values.duration(Setting.MEMCACHED_TIMEOUT, Duration.ofSeconds(1), Duration.ofDays(1));
    Duration connect = ConnectionSettings.DEFAULT.connectTimeout();
    return new ConnectionSettings(
        timeout.compareTo(connect) < 0 ? timeout : connect, timeout, tls(values), login(values));
  }

  private static Optional<Tls> tls(Values values) {
    Config.TlsFiles files =
        Config.TlsFiles.read(
            values, Setting.MEMCACHED_CERT, Setting.MEMCACHED_KEY, Setting.MEMCACHED_CA);
    Optional<String> name = values.optional(Setting.MEMCACHED_SERVER_NAME);
    // Whoever names a certificate means TLS, and must not get plain text by leaving a line out.
    boolean on =
        values.optional(Setting.MEMCACHED_TLS).isPresent()
            ? values.bool(Setting.MEMCACHED_TLS)
            : files.ca().isPresent() || files.cert().isPresent() || name.isPresent();
    return on
        ? Optional.of(new Tls(files.ca(), files.cert(), files.key(), name))
        : Optional.empty();
  }

  private static Optional<Login> login(Values values) {
    Optional<String> username = values.optional(Setting.MEMCACHED_USERNAME);
    Optional<String> password = values.optional(Setting.MEMCACHED_PASSWORD);
    if (username.isPresent() != password.isPresent()) {
      throw new BadInputException("memcached.username and memcached.password are given together");
    }
    if (username.isPresent()) {
      return Optional.of(new Login(username.get(), password.orElseThrow()));
    }
    Optional<Path> file = values.path(Setting.MEMCACHED_LOGIN);
    return file.isPresent() ? Optional.of(Login.read(file.get())) : Optional.empty();
  }
}
