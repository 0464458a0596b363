package io.keyjournal.testkit;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * Starts servers that last as long as the JVM, on this machine's loopback. Under the Maven profile
 * {@code testcontainers}, a subclass starts them in Docker.
 */
public class SharedServers {
  static SharedServers chosen() {
    return ServiceLoader.load(SharedServers.class).findFirst().orElseGet(SharedServers::new);
  }

  /** Returns the broker as {@code host:port}. */
  public String startKafka() {
    Path directory = Scratch.directory("kafka");
    EmbeddedKafka broker = EmbeddedKafka.start(directory, Ports.free());
    atExit(
        () -> {
          broker.close();
          PrivateFiles.deleteTree(directory);
        });
    return broker.address();
  }

  public Server startMemcached() {
    return LocalMemcached.start().server();
  }

  /** The user is a superuser, and must give the password. */
  public Server startPostgres(String user, String password) {
    LocalPostgres postgres = LocalPostgres.start(user, password, "fsync=off");
    atExit(postgres::close);
    return postgres.server();
  }

  static void atExit(Runnable cleanUp) {
    Runtime.getRuntime().addShutdownHook(new Thread(cleanUp));
  }
}
