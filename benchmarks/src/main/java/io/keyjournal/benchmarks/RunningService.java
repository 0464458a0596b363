package io.keyjournal.benchmarks;

import io.keyjournal.embedded.Child;
import io.keyjournal.embedded.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;

/** {@code keyjournal up} in a process of its own, ready for requests. */
final class RunningService implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = Ports.free();
  private final int kafkaPort = Ports.free();
  private final Child child;

  RunningService(Path data, String servers, String... options) {
    ProcessBuilder up =
        Commands.keyjournal(
            "up",
            "--servers=" + servers,
            "--data=" + data,
            "--port=" + port,
            "--kafka-port=" + kafkaPort);
    up.command().addAll(List.of(options));
    child = Child.start("keyjournal up", up).await(this::isReady);
  }

  private boolean isReady() {
    try {
      return get("/readyz").statusCode() == 200;
    } catch (UncheckedIOException notYet) {
      return false;
    }
  }

  String url() {
    return "http://" + Ports.LOOPBACK + ":" + port;
  }

  String kafka() {
    return Ports.LOOPBACK + ":" + kafkaPort;
  }

  Child child() {
    return child;
  }

  HttpResponse<String> get(String pathAndQuery) {
    return send(HttpRequest.newBuilder(URI.create(url() + pathAndQuery)));
  }

  HttpResponse<String> post(String path, String json) {
    return send(
        HttpRequest.newBuilder(URI.create(url() + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    child.close();
  }
}
