package io.keyjournal.testkit;

import io.keyjournal.embedded.EmbeddedKafka;
import io.keyjournal.embedded.Ports;
import io.keyjournal.schemas.Pool;
import io.keyjournal.schemas.operation.PrivateFiles;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One broker for all the tests of a JVM, which keep apart by pool. */
public final class TestKafka {
  private static @Nullable String address;

  private TestKafka() {}

  /** The shared broker as {@code host:port}, started at first use. */
  public static synchronized String address() {
    if (address == null) {
      Path directory = Scratch.directory("kafka");
      EmbeddedKafka broker = EmbeddedKafka.start(directory, Ports.free());
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    broker.close();
                    PrivateFiles.deleteTree(directory);
                  }));
      address = broker.address();
    }
    return address;
  }

  /** A pool that no other test uses. */
  public static Pool newPool() {
    return new Pool("test-" + UUID.randomUUID().toString().substring(0, 13));
  }
}
