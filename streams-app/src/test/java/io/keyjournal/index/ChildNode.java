package io.keyjournal.index;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.keyjournal.core.Pool;
import io.keyjournal.core.Server;
import io.keyjournal.core.ServerDirectory;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.journal.Journal;
import io.keyjournal.journal.JournalConfig;
import io.keyjournal.testkit.Jvm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** An index node in a JVM of its own, so that it can be killed. It answers its peers over HTTP. */
final class ChildNode {
  static final Server SERVER = Server.parse("127.0.0.1:11211");

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private ChildNode() {}

  static Map<String, String> settings(Duration session) {
    return Map.of("num.stream.threads", "1", "session.timeout.ms", "" + session.toMillis());
  }

  static ChildProcess start(JournalConfig journal, IndexConfig config, Duration session) {
    return ChildProcess.start(
        "index node",
        Jvm.command(
            ChildNode.class,
            journal.kafka(),
            journal.pool().name(),
            config.directory().toString(),
            config.address(),
            session.toString()));
  }

  static byte[] call(String address, byte[] request) {
    try {
      HttpResponse<byte[]> response =
          HTTP.send(
              HttpRequest.newBuilder(URI.create("http://" + address))
                  .POST(HttpRequest.BodyPublishers.ofByteArray(request))
                  .build(),
              HttpResponse.BodyHandlers.ofByteArray());
      if (response.statusCode() != 200) {
        throw new UnavailableException(address + " refuses");
      }
      return response.body();
    } catch (IOException | InterruptedException e) {
      throw new UnavailableException(address + " is down", e);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Journal journal = new Journal(JournalConfig.of(arguments[0], new Pool(arguments[1])));
    IndexConfig config =
        IndexConfig.of(Path.of(arguments[2]), new ServerDirectory(List.of(SERVER)), arguments[3])
            .withStreamsSettings(settings(Duration.parse(arguments[4])));
    KeyIndex index = KeyIndex.start(config, journal, KeyIndex.PeerClient.NONE);
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer http =
        HttpServer.create((InetSocketAddress) Server.parse(config.address()).resolve(), 0);
    http.createContext("/", exchange -> answer(index, exchange));
    http.start();
    Thread.sleep(Duration.ofMinutes(5).toMillis());
    Runtime.getRuntime().halt(1);
  }

  private static void answer(KeyIndex index, HttpExchange exchange) throws IOException {
    try {
      byte[] answer = index.answer(exchange.getRequestBody().readAllBytes());
      exchange.sendResponseHeaders(200, answer.length);
      exchange.getResponseBody().write(answer);
    } catch (UnavailableException e) {
      exchange.sendResponseHeaders(503, -1);
    } finally {
      exchange.close();
    }
  }
}
