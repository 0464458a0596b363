package io.keyjournal.testkit;

import io.keyjournal.core.Server;
import java.util.ServiceLoader;

/**
 * Starts servers that last as long as the JVM: on this machine, or in Docker under the Maven
 * profile {@code testcontainers}.
 */
public interface SharedServers {
  static SharedServers chosen() {
    return ServiceLoader.load(SharedServers.class).findFirst().orElseGet(LocalServers::new);
  }

  /** Returns the broker as {@code host:port}. */
  String startKafka();

  Server startMemcached();

  /** The user is a superuser, and must give the password. */
  Server startPostgres(String user, String password);
}
