package io.keyjournal.testkit;

import io.keyjournal.core.Pool;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One broker for all the tests of a JVM, which keep apart by pool. */
public final class TestKafka {
  private static @Nullable String address;

  private TestKafka() {}

  /** The shared broker as {@code host:port}, started at first use. */
  public static synchronized String address() {
    if (address == null) {
      address = SharedServers.chosen().startKafka();
    }
    return address;
  }

  /** A pool that no other test uses. */
  public static Pool newPool() {
    return new Pool("test-" + UUID.randomUUID().toString().substring(0, 13));
  }
}
