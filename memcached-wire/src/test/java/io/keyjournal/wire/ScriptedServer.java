package io.keyjournal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyjournal.core.Server;
import io.keyjournal.embedded.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** A stand-in for memcached, for misbehaviour that a real one will not show on demand. */
final class ScriptedServer implements AutoCloseable {
  /** A reply that ends in this closes the connection. */
  static final String HANG_UP = "<hang up>";

  static final String STATS =
      "STAT pid 1\r\nSTAT uptime 5\r\nSTAT time 1000\r\nSTAT curr_items 2\r\nEND\r\n";
  static final String SETTINGS = "STAT item_size_max 1048576\r\nEND\r\n";

  private static final Map<String, String> USUAL =
      Map.of("version", "VERSION 1.6.45\r\n", "stats", STATS, "stats settings", SETTINGS);

  final Server server = new Server(Ports.LOOPBACK, Ports.free());
  final List<String> heard = new CopyOnWriteArrayList<>();

  private final ServerSocket listener = new ServerSocket();
  private final UnaryOperator<String> script;
  private volatile Socket latest;

  /** The script gives the reply to each line, or null for a healthy server's. */
  ScriptedServer(UnaryOperator<String> script) throws IOException {
    this.script = script;
    listener.bind(server.resolve());
    inBackground(this::accept);
  }

  /** Answers the commands that start so with the reply. */
  static ScriptedServer answering(String command, String reply) throws IOException {
    return new ScriptedServer(line -> line.startsWith(command) ? reply : null);
  }

  /** Sends more to the latest client. */
  void send(String text) throws IOException {
    latest.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        latest = client;
        inBackground(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client) {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        heard.add(line);
        String scripted = script.apply(line);
        String reply = scripted == null ? USUAL.getOrDefault(line.strip(), "") : scripted;
        client.getOutputStream().write(reply.replace(HANG_UP, "").getBytes(ISO_8859_1));
        if (reply.endsWith(HANG_UP)) {
          return;
        }
      }
    } catch (IOException gone) {
      // The client gave up, as it should.
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "scripted-server");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
