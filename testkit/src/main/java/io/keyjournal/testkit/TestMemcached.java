package io.keyjournal.testkit;

import io.keyjournal.core.Server;
import org.jspecify.annotations.Nullable;

/** One memcached for the tests of a JVM that neither kill it nor give it options. */
public final class TestMemcached {
  private static @Nullable Server server;

  private TestMemcached() {}

  /** The shared server, started at first use, with nothing in it. */
  public static synchronized Server emptied() {
    if (server == null) {
      server = SharedServers.chosen().startMemcached();
    }
    try (TextClient client = new TextClient(server)) {
      client.ask("flush_all");
    }
    return server;
  }
}
