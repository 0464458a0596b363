package io.keyjournal.testkit;

import io.keyjournal.core.Server;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** The shared servers as Docker containers, which Testcontainers removes when the JVM ends. */
public final class ContainerServers extends SharedServers {
  @Override
  public String startKafka() {
    KafkaContainer kafka =
        new KafkaContainer("apache/kafka:4.1.0")
            .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false");
    kafka.start();
    return kafka.getBootstrapServers();
  }

  @Override
  public Server startMemcached() {
    GenericContainer<?> memcached = new GenericContainer<>("memcached:1.6");
    memcached.addExposedPort(Server.DEFAULT_PORT);
    return start(memcached);
  }

  @Override
  public Server startPostgres(String user, String password) {
    return start(new PostgreSQLContainer("postgres:15").withUsername(user).withPassword(password));
  }

  private static Server start(GenericContainer<?> container) {
    container.start();
    return new Server(container.getHost(), container.getFirstMappedPort());
  }
}
