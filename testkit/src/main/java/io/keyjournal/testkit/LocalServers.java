package io.keyjournal.testkit;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.LocalMemcached;
import io.keyjournal.embedded.Ports;
import java.nio.file.Path;

/** The shared servers, on this machine's loopback. */
final class LocalServers implements SharedServers {
  @Override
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

  @Override
  public Server startMemcached() {
    return LocalMemcached.start().server();
  }

  @Override
  public Server startPostgres(String user, String password) {
    LocalPostgres postgres = LocalPostgres.start(user, password, "fsync=off");
    atExit(postgres::close);
    return postgres.server();
  }

  static void atExit(Runnable cleanUp) {
    Runtime.getRuntime().addShutdownHook(new Thread(cleanUp));
  }
}
