package io.keyjournal.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.config.Config;
import io.keyjournal.config.Flag;
import io.keyjournal.embedded.Ports;
import io.keyjournal.http.ListenSocket;
import io.keyjournal.http.WebServer;
import io.keyjournal.replication.mirror.MirrorStatus;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class MirrorMetricsTest {
  @Test
  void servesAMirrorsLag() throws IOException {
    Config config =
        Config.load(Optional.empty(), Map.of(), List.of(new Flag("http.port", "" + Ports.free())));
    MirrorStatus status =
        new MirrorStatus(5, 0, 0, 0, List.of(), Duration.ofMillis(1500), 3, List.of());

    ListenSocket socket = new ListenSocket(config);
    try (WebServer unused =
            WebServer.ofMetrics(
                config.pool(), socket, samples -> MirrorReport.measure(status, samples));
        InputStream scrape = socket.url().resolve("/metrics").toURL().openStream()) {
      assertThat(new String(scrape.readAllBytes(), UTF_8))
          .contains(
              "keyjournal_mirror_lag_seconds{pool=\"default\"} 1.5",
              "keyjournal_mirror_copied_total{pool=\"default\"} 5");
    }
  }
}
